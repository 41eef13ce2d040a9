# Maximises the likelihood of a glmmTMB model with one random intercept, integrated on a fine grid
# around each group's mode. `density` gives each row's log-density; `zero` is the chance of a zero.
by_quadrature <- function(fit, density) {
  group <- as.integer(fit$modelInfo$reTrms$cond$flist[[1]])
  inside <- fit$obj$env
  loglik <- function(p) {
    fit$obj$fn(p) # finds the modes
    steps <- 0.4 / sqrt(Matrix::diag(inside$spHess(inside$last.par, random = TRUE)))
    nodes <- inside$last.par[inside$random] + outer(steps, -30:30)
    eta <- function(matrix, name, offset) {
      as.vector(getME(fit, matrix) %*% p[names(p) == name]) + inside$data[[offset]]
    }
    mu <- family(fit)$linkinv(eta("X", "beta", "offset") + as.vector(nodes[group, ]))
    phi <- if ("betadisp" %in% names(p)) exp(eta("Xdisp", "betadisp", "dispoffset"))
    zero <- if ("betazi" %in% names(p)) plogis(eta("Xzi", "betazi", "zioffset"))
    joint <- rowsum(matrix(density(mu, phi, zero), length(group)), group) +
      dnorm(nodes, 0, exp(p[["theta"]]), log = TRUE)
    top <- apply(joint, 1, max)
    sum(top + log(rowSums(exp(joint - top)) * steps))
  }
  optim(fit$fit$par, loglik, method = "BFGS", control = list(fnscale = -nobs(fit), reltol = 1e-10))$value
}
