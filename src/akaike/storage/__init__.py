"""Writing files safely, and keeping records in them."""
