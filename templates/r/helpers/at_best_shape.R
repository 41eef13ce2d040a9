at_best_shape <- function(fit) {
  loglik <- function(shape) sum(fit$prior.weights * dgamma(fit$y, shape, shape / fitted(fit), log = TRUE))
  optimize(function(log_shape) loglik(exp(log_shape)), c(-10, 25), maximum = TRUE, tol = 1e-9)$objective
}
