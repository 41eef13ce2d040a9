month <- function(days) as.POSIXlt(.Date(floor(days)))$mon + 1
