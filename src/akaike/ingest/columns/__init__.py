"""Decides what a column holds: numbers, dates or levels. Asks where that is ambiguous."""
