"""Maximisers and linear algebra for stacks of small problems, which every kind of model may use."""
