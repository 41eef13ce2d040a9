yday <- function(days) as.POSIXlt(.Date(floor(days)))$yday + 1
