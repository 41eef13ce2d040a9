best_theta <- function(fit_at) {
  deviance <- function(theta) tryCatch(suppressWarnings(fit_at(theta))$fit$objective, error = function(e) Inf)
  grid <- c(-12, -4, -2, 0, 2, 4, 12)
  near <- which.min(sapply(grid, deviance))
  fit_at(optimize(deviance, grid[c(max(near - 1, 1), min(near + 1, 7))], tol = 0.01)$minimum)
}
