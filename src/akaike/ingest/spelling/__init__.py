"""How people write numbers, dates and missing values."""
