year <- function(days) as.POSIXlt(.Date(floor(days)))$year + 1900
