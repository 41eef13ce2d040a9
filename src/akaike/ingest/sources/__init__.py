"""Finds the table in a file or a DataFrame: its header, its rows and their cells."""
