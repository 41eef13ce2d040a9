# Generalised least squares by maximum likelihood. `covariance` takes `size` unbounded parameters.
normal_ml <- function(formula, size, covariance) {
  x <- model.matrix(formula, d)
  y <- model.response(model.frame(formula, d))
  deviance <- function(theta) tryCatch({
    root <- chol(covariance(theta))
    residuals <- qr.resid(qr(backsolve(root, x, transpose = TRUE)), backsolve(root, y, transpose = TRUE))
    length(y) * (log(2 * pi * mean(residuals^2)) + 1) + 2 * sum(log(diag(root)))
  }, error = function(error) Inf)
  found <- lapply(c(-2, 0.5, 3), function(first) nlminb(c(first, rep(0, size - 1)), deviance))
  structure(-min(sapply(found, `[[`, "objective")) / 2, class = "logLik")
}
