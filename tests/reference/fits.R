# Fits one model with the R package that ecologists would use for it. Every fitter returns its log-likelihood,
# k, parameters and their covariance, and `mean(parameters, rows)`: the mean of some rows, over the sampled groups.
suppressMessages({library(MASS); library(mgcv); library(glmmTMB)})

LINKS <- c(gaussian = "identity", binomial = "logit", betabinomial = "logit", beta = "logit", ordbeta = "logit")
TIGHT <- glm.control(epsilon = 1e-13, maxit = 200)

fit_model <- function(spec, data) {
  spec$family <- spec$family %||% "gaussian"
  spec$link <- spec$link %||% if (spec$family %in% names(LINKS)) LINKS[[spec$family]] else "log"
  spec$zero <- spec$zero_inflation %||% spec$hurdle
  is_glm <- spec$family %in% c("gaussian", "lognormal", "gamma", "poisson", "negbin", "binomial")
  fitter <- if (grepl("\\bs\\(", spec$formula) && !grepl("|", spec$formula, fixed = TRUE)) fit_gam
    else if (is_glm && is.null(spec$zero %||% spec$dispersion) && !grepl("|", spec$formula, fixed = TRUE)) fit_glm
    else fit_tmb
  formula <- as.formula(spec$formula)
  data$weight <- if (is.null(spec$weights)) 1 else data[[spec$weights]]
  is_lognormal <- spec$family == "lognormal"
  jacobian <- if (is_lognormal) -sum(log(eval(formula[[2]], data))) else 0
  if (is_lognormal) formula[[2]] <- call("log", formula[[2]])
  fit <- fitter(formula, spec, data, if (is_lognormal) "identity" else spec$link)
  fit$loglik <- fit$loglik + jacobian
  c(fit, list(spec = spec, link = make.link(spec$link)))
}

glm_family <- function(name, link) switch(name,
  gaussian = , lognormal = gaussian(link), gamma = Gamma(link), poisson = poisson(link),
  binomial = binomial(link), negbin = nb()
)

predictor <- function(formula, data) {
  frame <- model.frame(delete.response(terms(formula)), data)
  function(beta, rows) {
    new <- model.frame(terms(frame), rows, xlev = .getXlevels(terms(frame), frame))
    drop(model.matrix(terms(frame), new) %*% beta) + (model.offset(new) %||% 0)
  }
}

# R's Gamma likelihood only approximates the best shape.
maximised_loglik <- function(model, family) {
  if (family != "gamma") return(as.numeric(logLik(model)))
  loglik <- function(shape) sum(dgamma(model$y, exp(shape), exp(shape) / fitted(model), log = TRUE))
  optimize(loglik, c(-5, 10), maximum = TRUE, tol = 1e-10)$objective
}

describe_glm <- function(model, spec, link, eta) {
  fit <- list(
    loglik = maximised_loglik(model, spec$family), k = attr(logLik(model), "df"),
    parameters = coef(model), covariance = vcov(model), fixed = seq_along(coef(model)),
    mean = function(beta, rows) make.link(link)$linkinv(eta(beta, rows)),
    residual_df = df.residual(model), pearson = sum(residuals(model, "pearson")^2),
    df = if (spec$family %in% c("gaussian", "lognormal", "gamma")) df.residual(model) else Inf
  )
  if (spec$family != "lognormal") return(fit)
  # The lognormal mean also depends on sigma, whose logarithm becomes the last parameter.
  modifyList(fit, list(
    parameters = c(coef(model), log(mean(residuals(model)^2)) / 2),
    covariance = as.matrix(Matrix::bdiag(vcov(model), 0.5 / df.residual(model))),
    mean = function(p, rows) exp(eta(head(p, -1), rows) + exp(2 * tail(p, 1)) / 2)
  ))
}

fit_glm <- function(formula, spec, data, link) {
  model <- if (spec$family == "negbin") eval(bquote(glm.nb(formula, data, link = .(link), control = TIGHT)))
    else glm(formula, glm_family(spec$family, link), data, weight, control = TIGHT)
  describe_glm(model, spec, link, predictor(formula, data))
}

fit_gam <- function(formula, spec, data, link) {
  model <- gam(formula, glm_family(spec$family, link), data, method = "REML")
  fit <- describe_glm(model, spec, link, function(beta, rows) {
    columns <- predict(model, rows, type = "lpmatrix")
    drop(columns %*% beta) + attr(columns, "model.offset")
  })
  modifyList(fit, list(fixed = seq_len(model$nsdf)))
}

fit_tmb <- function(formula, spec, data, link) {
  is_hurdle <- !is.null(spec$hurdle)
  family <- switch(spec$family,
    gaussian = , lognormal = gaussian, gamma = ziGamma, binomial = binomial, beta = beta_family,
    ordbeta = ordbeta, compois = compois, truncated_poisson = truncated_poisson, truncated_negbin = truncated_nbinom2,
    betabinomial = betabinomial, tweedie = glmmTMB::tweedie,
    poisson = if (is_hurdle) truncated_poisson else poisson,
    negbin = if (is_hurdle) truncated_nbinom2 else nbinom2,
    negbin1 = if (is_hurdle) truncated_nbinom1 else nbinom1
  )
  zero <- as.formula(spec$zero %||% "~ 0")
  model <- glmmTMB(formula, data, family(link = link), zero, as.formula(spec$dispersion %||% "~ 1"), weights = weight)
  parameters <- model$fit$par
  part <- names(parameters)
  eta <- predictor(reformulas::nobars(formula), data)
  log_odds <- predictor(zero, data)
  mean_given <- function(eta, dispersion, cutpoints) {
    if (spec$family == "lognormal") return(exp(eta + dispersion^2 / 2))
    mu <- make.link(link)$linkinv(eta)
    if (spec$family == "ordbeta") return(plogis(eta - cutpoints[1]) * mu + plogis(eta - cutpoints[2]) * (1 - mu))
    if (!startsWith(family(link = link)$family, "truncated")) return(mu)
    size <- switch(sub("truncated_", "", spec$family), poisson = Inf, negbin = dispersion, negbin1 = mu / dispersion)
    mu / pnbinom(0, size, mu = mu, lower.tail = FALSE)
  }
  groups <- if (any(part == "theta") && spec$link != "identity") sampled_groups(model, data)
  population_mean <- function(p, rows) {
    fixed <- eta(p[part == "beta"], rows)
    given <- function(shift) mean_given(fixed + shift, exp(p[part == "betadisp"]), p[part == "psi"])
    present <- if (is.null(spec$zero)) 1 else plogis(-log_odds(p[part == "betazi"], rows))
    present * if (is.null(groups)) given(0) else over_groups(groups, rows, given)
  }
  names(parameters)[part == "beta"] <- names(fixef(model)$cond)
  list(
    loglik = -model$fit$objective, k = length(parameters), parameters = parameters,
    covariance = model$sdr$cov.fixed, fixed = which(part == "beta"), mean = population_mean,
    # R has no agreed df for a mixed model, or for unequal dispersions.
    df = if (any(part == "theta") || !is.null(spec$dispersion)) NA else Inf
  )
}

# For each combination of groups that occurs, the mean and covariance of its effects given the data, by
# importance sampling from glmmTMB's joint density.
sampled_groups <- function(model, data) {
  set.seed(1)
  inside <- model$obj$env
  best <- inside$last.par.best
  normal <- matrix(rnorm(10000 * length(inside$random)), length(inside$random))
  normal <- cbind(normal, -normal)
  draws <- best[inside$random] + backsolve(chol(as.matrix(inside$spHess(best, random = TRUE))), normal)
  logs <- colSums(normal^2) / 2 - apply(draws, 2, function(b) inside$f(replace(best, inside$random, b), order = 0))
  terms <- model$modelInfo$reTrms$cond
  factors <- terms$flist[attr(terms$flist, "assign")]
  starts <- cumsum(c(0, lengths(terms$cnms) * sapply(factors, nlevels)))
  moments <- lapply(which(!duplicated(data.frame(factors))), function(row) {
    at <- unlist(lapply(seq_along(factors), function(term) {
      width <- length(terms$cnms[[term]])
      starts[term] + (as.integer(factors[[term]][row]) - 1) * width + seq_len(width)
    }))
    cov.wt(t(draws[at, , drop = FALSE]), exp(logs - max(logs)), method = "ML")
  })
  names <- unlist(terms$cnms)
  columns <- function(rows) matrix(sapply(names, function(name) rows[[name]] %||% rep(1, nrow(rows))), nrow(rows))
  # Slopes are taken about their mean over the groups, at the same level for the average row.
  drift <- Reduce(`+`, lapply(moments, `[[`, "center")) / length(moments) * (names != "(Intercept)")
  drift[1] <- -sum(drift * colMeans(columns(data)))
  list(moments = moments, columns = columns, drift = drift)
}

over_groups <- function(groups, rows, given) {
  z <- groups$columns(rows)
  nodes <- -4:4
  means <- lapply(groups$moments, function(own) {
    shifts <- drop(z %*% (own$center - groups$drift)) + outer(sqrt(rowSums((z %*% own$cov) * z)), nodes)
    drop(given(shifts) %*% dnorm(nodes)) / sum(dnorm(nodes))
  })
  Reduce(`+`, means) / length(means)
}
