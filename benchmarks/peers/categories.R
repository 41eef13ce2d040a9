# Fits the models that benchmarks/categories.py lists, and prints the CPU time and the log-likelihoods.
suppressMessages({library(ordinal); library(nnet); library(survival)})

jobs <- read.delim(commandArgs(TRUE)[1])
fitters <- list(
  ordinal = function(f, d) if (grepl("|", deparse1(f), fixed = TRUE)) clmm(f, data = d) else clm(f, data = d),
  multinomial = function(f, d) multinom(f, d, trace = FALSE, maxit = 1000),
  conditional = function(f, d) clogit(f, d),
  cox = function(f, d) coxph(f, d)
)
tables <- lapply(setNames(nm = unique(jobs$file)), read.csv, stringsAsFactors = TRUE)
start <- proc.time()
logliks <- mapply(function(file, family, formula) {
  data <- tables[[file]]
  if (family == "ordinal") data$y <- factor(data$y)
  tryCatch(suppressWarnings({
    fit <- fitters[[family]](as.formula(formula), data)
    if (inherits(fit, "coxph")) tail(fit$loglik, 1) else as.numeric(logLik(fit))
  }), error = function(e) NaN)
}, jobs$file, jobs$family, jobs$formula)
cat(sum((proc.time() - start)[1:2]), format(logliks, digits = 12), "\n")
