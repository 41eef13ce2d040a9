# Dates are days since 1970.
as_days <- function(text) {
  text <- ifelse(nchar(text) > 10, text, paste(text, "00:00:00"))
  as.numeric(as.POSIXct(text, tz = "UTC")) / 86400
}
