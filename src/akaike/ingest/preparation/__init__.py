"""`join`, `gather`, `derive` and `filter`. No cell is read until its rows are known to be needed."""
