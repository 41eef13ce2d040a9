# Fits each model of models.json to its data set, and writes answers.json.
suppressPackageStartupMessages({ library(glmmTMB); library(mgcv); library(pscl) })
folder <- commandArgs(TRUE)[1]

with_glmmtmb <- function(model, data) {
  is_hurdle <- !is.null(model$hurdle)
  family <- switch(model$family,
    gamma = if (is_hurdle) ziGamma("log") else Gamma("log"), negbin1 = nbinom1(), beta = beta_family(),
    tweedie = glmmTMB::tweedie(), truncated_negbin = truncated_nbinom2(),
    negbin = if (is_hurdle) truncated_nbinom2() else nbinom2(),
    poisson = if (is_hurdle) truncated_poisson() else poisson(),
    get(model$family)())
  zero <- as.formula(c(model$zero_inflation, model$hurdle, "~ 0")[1])
  dispersion <- as.formula(model$dispersion %||% "~ 1")
  data$multiplier <- if (is.null(model$weights) || model$family == "gaussian") 1 else data$w
  if (!is.null(model$weights) && model$family == "gaussian") dispersion <- ~ offset(-log(w) / 2)
  if (model$family != "lognormal") {
    return(-glmmTMB(as.formula(model$formula), data, family, zero, dispersion, weights = multiplier)$fit$objective)
  }
  # glmmTMB's lognormal has a constant SD, and ours a constant SD of the logarithm.
  positive <- transform(subset(data, y > 0), y = log(y))
  zeros <- glm(update(zero, y == 0 ~ .), binomial, data)
  -glmmTMB(as.formula(model$formula), positive)$fit$objective - sum(positive$y) + as.numeric(logLik(zeros))
}

# With quadrature, lme4 leaves out the saturated model's log-likelihood.
with_lme4 <- function(model, data) {
  saturated <- if (model$family == "poisson") sum(dpois(data$y, data$y, log = TRUE)) else 0
  as.numeric(logLik(lme4::glmer(as.formula(model$formula), data, model$family, nAGQ = 100))) + saturated
}

with_pscl <- function(model, data) {
  fitter <- if (is.null(model$hurdle)) zeroinfl else hurdle
  formula <- paste(model$formula, sub("~", "|", c(model$zero_inflation, model$hurdle)))
  as.numeric(logLik(fitter(as.formula(formula), data, dist = model$family)))
}

with_mgcv <- function(model, data) {
  fit_from <- function(theta = 1, ...) {
    family <- switch(model$family, gamma = Gamma("log"), negbin = nb(-theta), get(model$family)())
    gam(as.formula(model$formula), family, data, method = "REML", ...)
  }
  describe <- function(fit) {
    loglik <- as.numeric(logLik(fit))
    if (model$family == "gamma") {
      at_shape <- function(s) sum(dgamma(data$y, exp(s), exp(s) / fitted(fit), log = TRUE))
      loglik <- optimize(at_shape, c(-5, 10), maximum = TRUE, tol = 1e-9)$objective
    }
    list(loglik = loglik, k = attr(logLik(fit), "df"), reml = unname(fit$gcv.ubre))
  }
  # REML can have several optima, and mgcv stops early where it is flat. These fits show whose is better.
  usual <- fit_from()
  starts <- expand.grid(c(list(if (model$family == "negbin") c(2, 500) else 1), rep(list(c(1e-3, 1, 1e4)), length(usual$sp))))
  others <- lapply(seq_len(nrow(starts)), function(i) {
    start <- list(sp = as.numeric(starts[i, -1]), scale = usual$sig2)
    tryCatch(describe(fit_from(starts[i, 1], in.out = start, control = list(newton = list(conv.tol = 1e-9)))), error = function(e) NULL)
  })
  c(describe(usual), list(others = Filter(length, others)))
}

answer <- function(model, data) {
  if (grepl("s(", model$formula, fixed = TRUE)) return(with_mgcv(model, data))
  has_pscl <- length(c(model$zero_inflation, model$hurdle)) && !grepl("|", model$formula, fixed = TRUE) &&
    model$family %in% c("poisson", "negbin")
  fitters <- c(if (is.null(model$integration)) with_glmmtmb else with_lme4, if (has_pscl) with_pscl)
  logliks <- sapply(fitters, function(fitter) tryCatch(fitter(model, data), error = function(e) NA))
  list(loglik = if (any(is.finite(logliks))) max(logliks[is.finite(logliks)]) else NA)
}

models <- jsonlite::read_json(file.path(folder, "models.json"))
answers <- lapply(seq_along(models), function(i) {
  data <- read.csv(file.path(folder, paste0(i - 1, ".csv")))
  for (group in intersect(c("g", "h", "c"), names(data))) data[[group]] <- factor(data[[group]])
  start <- proc.time()
  found <- tryCatch(suppressWarnings(answer(models[[i]], data)), error = function(e) list(loglik = NA))
  c(found, seconds = sum((proc.time() - start)[1:2]))
})
jsonlite::write_json(answers, file.path(folder, "answers.json"), auto_unbox = TRUE, digits = NA, na = "null")
