# Refits akaike's leading models in R, from the rows.csv beside this file, and compares the
# log-likelihoods. It ends in an error if they disagree. Run it with Rscript, or with source(),
# which leaves the data in `d` and the fitted models in `fits`.
{% if packages %}
packages <- {{ packages }}
for (package in packages) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stop("This check needs the R package ", package, ". To get it, run: install.packages(\"",
      package, "\")", call. = FALSE)
  }
  suppressPackageStartupMessages(library(package, character.only = TRUE))
}
{% endif %}
# Tools -------------------------------------------------------------------------------------------

beside <- function(file) {
  sourced <- unlist(lapply(rev(sys.frames()), function(frame) Filter(is.character, frame$ofile)))
  run <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
  paths <- file.path(c(dirname(head(c(sourced, run, "."), 1)), "."), file)
  if (!any(file.exists(paths))) stop("Put ", file, " in the folder of this script.", call. = FALSE)
  paths[file.exists(paths)][1]
}

# Two log-likelihoods agree if they are within 0.01. A search can stop on a lesser peak, so while
# they differ the next call is tried, and R's best fit is kept: for smooths, the best by REML.
# again() stands for the first call with some arguments changed.
check <- function(name, akaike, ..., loglik = logLik, shortfall = 0.01) {
  calls <- eval(substitute(alist(...)))
  best <- in_r <- -Inf
  for (call in calls) {
    if (identical(call[[1]], quote(again))) {
      call <- as.call(modifyList(as.list(calls[[1]]), as.list(call)[-1]))
    }
    tryCatch({
      fit <- eval(call, parent.frame())
      value <- as.numeric(loglik(fit))
      merit <- if (inherits(fit, "gam")) -fit$gcv.ubre else value
      if (isTRUE(merit > best)) {
        best <- merit
        in_r <- value
        fits[[name]] <<- fit
      }
    }, error = function(error) message("R gave up on one fit: ", conditionMessage(error)))
    if (abs(in_r - akaike) <= 0.01) break
  }
  verdict <- if (in_r == -Inf) "NO FIT" else if (in_r > akaike + 0.01) "R HIGHER" else
    if (in_r < akaike - shortfall) "R LOWER" else "agree"
  verdicts <<- c(verdicts, verdict)
  cat(sprintf("%14.4f %14.4f  %-9s", akaike, in_r, verdict), encodeString(name), "\n")
}
{% for helper in helpers %}
{{ helper }}
{% endfor %}
# Data --------------------------------------------------------------------------------------------

# Every cell is read as text, so that a level such as NA or 01 stays as it is.
rows <- read.csv(beside("rows.csv"), colClasses = "character", na.strings = character(),
  check.names = FALSE, encoding = "UTF-8")
d <- data.frame(row.names = seq_len(nrow(rows)))
{{ columns }}

# Models ------------------------------------------------------------------------------------------

fits <- list()
verdicts <- character()
cat(sprintf("%14s %14s  %-9s", "akaike", "R", ""), "model\n")
{% for block in blocks %}
{{ block }}
{% endfor %}
if (any(verdicts != "agree")) {
  stop("R does not confirm ", sum(verdicts != "agree"), " of ", length(verdicts),
    " log-likelihoods. See the table above.", call. = FALSE)
}
cat(if (length(verdicts)) "R agrees on every model that it refitted.\n" else "Nothing was checked.\n")
