# Usage: compare.R DATA PEER FAMILY FORMULA ZERO_INFLATED [bare]. Prints the time and the results as JSON.
arguments <- commandArgs(TRUE)
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "selection.R"))
field <- read.csv(arguments[1], stringsAsFactors = TRUE)
peer <- arguments[2]
suppressWarnings(suppressPackageStartupMessages(library(if (peer == "glm") "MASS" else peer, character.only = TRUE)))

if (peer == "BMS") {
  # Its rate does not depend on the size of the set, and 2^24 would take many minutes.
  columns <- c("y", paste0("x", 1:18))
  seconds <- system.time(bms(field[columns], mcmc = "enumerate", user.int = FALSE))[["elapsed"]]
  result <- list(seconds = seconds, models = 2^18)
} else {
  seconds <- system.time(found <- suppressWarnings(
    select_models(peer, arguments[3], arguments[4], as.logical(arguments[5]), bare = length(arguments) > 5)))[["elapsed"]]
  result <- list(seconds = seconds, models = nrow(found$table), weights = head(as.numeric(found$table$weight), 10))
}
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = NA))
