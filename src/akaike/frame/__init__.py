"""The model frame: typed columns, and the values of expressions on them."""
