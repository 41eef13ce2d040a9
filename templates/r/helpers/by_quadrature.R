# Maximises the likelihood of a glmmTMB model with one random intercept, integrated on a fine grid
# around each group's effect. `density` gives each row's log-density, and `zero` is the chance of a zero.
by_quadrature <- function(fit, density) {
  effects <- as.data.frame(ranef(fit))
  group <- as.integer(fit$modelInfo$reTrms$cond$flist[[1]])
  steps <- seq(-12, 12, by = 0.4)
  nodes <- effects$condval + outer(effects$condsd, steps)
  inputs <- fit$obj$env$data
  loglik <- function(p) {
    eta <- function(matrix, name, offset) as.vector(getME(fit, matrix) %*% p[names(p) == name]) + offset
    mu <- family(fit)$linkinv(eta("X", "beta", inputs$offset) + as.vector(nodes[group, ]))
    phi <- if ("betadisp" %in% names(p)) exp(eta("Xdisp", "betadisp", inputs$dispoffset))
    zero <- if ("betazi" %in% names(p)) plogis(eta("Xzi", "betazi", inputs$zioffset))
    joint <- rowsum(matrix(density(mu, phi, zero), length(group)), group) +
      dnorm(nodes, 0, exp(p[["theta"]]), log = TRUE)
    top <- apply(joint, 1, max)
    sum(top + log(rowSums(exp(joint - top)) * 0.4 * effects$condsd))
  }
  -nlminb(fit$fit$par, function(p) -loglik(p))$objective
}
