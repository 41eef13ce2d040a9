# Usage: run.R DATA FAMILY CORES FORMULA... The script that a whole run replaces: dredge, then an HTML report.
arguments <- commandArgs(TRUE)
here <- normalizePath(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))))
source(file.path(here, "selection.R"))
field <- read.csv(arguments[1], stringsAsFactors = TRUE)
formulas <- arguments[-(1:3)]

weights <- parallel::mclapply(seq_along(formulas), mc.cores = as.integer(arguments[3]), function(i) {
  found <- suppressWarnings(select_models("glm", arguments[2], formulas[i]))
  dir.create(folder <- tempfile(paste0("report", i, "-"), getwd()))
  file.copy(file.path(here, "report.Rmd"), folder)
  rmarkdown::render(file.path(folder, "report.Rmd"), quiet = TRUE)
  head(as.numeric(found$table$weight), 10)
})
cat(jsonlite::toJSON(list(weights = weights[[1]]), digits = NA))
