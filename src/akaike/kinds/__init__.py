"""A folder for each kind of model. Nothing imports from here: `config/kinds.py` finds them by name."""
