mandelbrot <- function(counts) {
  counts <- sort(counts[counts > 0], decreasing = TRUE)
  given <- function(log_beta) glm(counts ~ log1p(seq_along(counts) / exp(log_beta)), family = poisson)
  loglik <- function(log_beta) as.numeric(logLik(given(log_beta)))
  near <- which.max(sapply(-15:20, loglik)) - 16
  given(optimize(loglik, near + c(-1, 1), maximum = TRUE)$maximum)
}
