# Maximum likelihood by optim(). `loglik` takes the parameters in `start`, and perhaps a dispersion, phi.
maximise <- function(start, loglik) {
  if ("phi" %in% names(formals(loglik))) {
    given <- function(log_phi) do.call(loglik, c(start, phi = exp(log_phi)))
    grid <- seq(-30, 30)
    near <- grid[which.max(suppressWarnings(sapply(grid, given)))]
    start$phi <- exp(optimize(given, near + c(-1, 1), maximum = TRUE, tol = 1e-9)$maximum)
  }
  at <- function(p) suppressWarnings(do.call(loglik, relist(unname(p), start)))
  p <- unlist(start)
  control <- list(fnscale = -1, parscale = abs(p) + (p == 0), reltol = 1e-12, maxit = 5000,
    warn.1d.NelderMead = FALSE)
  found <- optim(p, at, control = control)
  structure(found$value, estimates = found$par, df = length(p), class = "logLik")
}
