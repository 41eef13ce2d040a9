"""The covariance of the rows, as something to solve with. Arrays are columns by models by rows or places."""
