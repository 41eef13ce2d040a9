# d, with the sum of a gam's smooths as `curved`, and their unpenalised columns as `straight`.
with_smooths <- function(fit) {
  x <- model.matrix(fit)
  d$curved <- 0
  straight <- NULL
  for (smooth in Filter(function(smooth) !inherits(smooth, "random.effect"), fit$smooth)) {
    own <- smooth$first.para:smooth$last.para
    penalty <- eigen(Reduce(`+`, smooth$S), symmetric = TRUE)
    d$curved <- d$curved + drop(x[, own] %*% coef(fit)[own])
    straight <- cbind(straight, x[, own] %*% penalty$vectors[, penalty$values < 1e-12 * penalty$values[1]])
  }
  d$straight <- straight
  d
}
