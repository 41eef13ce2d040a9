# Fits the cases that smooths.py wrote to a folder, and prints mgcv's results as CSV.
suppressMessages(library(mgcv))
folder <- commandArgs(TRUE)[1]
cases <- read.csv(file.path(folder, "cases.csv"))
families <- list(gaussian = gaussian, poisson = poisson, binomial = binomial, negbin = nb)

fit <- function(case, data, ...) {
  gam(as.formula(case$formula), families[[case$family]](), data, method = "REML",
      knots = list(month = c(0.5, 12.5)), ...)
}

# akaike's smoothing parameters in mgcv's units, through tr((X'X)^-1 S), which is the same in every basis.
translated <- function(model, traces) {
  columns <- model.matrix(model)
  traces / unlist(lapply(model$smooth, function(smooth) {
    inverse <- solve(crossprod(columns[, smooth$first.para:smooth$last.para]))
    sapply(smooth$S, function(penalty) sum(inverse * penalty))
  }))
}

# mgcv leaves out the second-order correction to its df if a Cholesky factorisation fails, as rounding decides
# when a line is in the model twice. A negligible ridge lets it succeed.
with_correction <- function(case, data, ...) {
  own <- mgcv:::Vb.corr
  on.exit(assignInNamespace("Vb.corr", own, "mgcv"))
  assignInNamespace("Vb.corr", function(X, ...) own(rbind(X, diag(1e-4, ncol(X))), ...), "mgcv")
  fit(case, data, ...)
}

one <- function(i) {
  case <- cases[i, ]
  data <- read.csv(file.path(folder, paste0(i - 1, ".csv")), stringsAsFactors = TRUE)
  seconds <- sum(system.time(model <- fit(case, data), gcFirst = FALSE)[1:2])
  gain <- strict <- lacks <- NA
  if (abs(AIC(model) - case$aic) > 0.1) {
    sp <- translated(model, as.numeric(strsplit(case$traces, " ")[[1]]))
    gain <- unname(model$gcv.ubre - fit(case, data, sp = pmin(sp, 1e12))$gcv.ubre)
    strict <- AIC(with_correction(case, data, control = gam.control(newton = list(conv.tol = 1e-9))))
    # The first-order correction alone has a rank of at most one for each smoothing parameter and shape.
    lacks <- qr(model$Vc - model$Vp)$rank <= length(model$sp) + 1
  }
  data.frame(their_aic = AIC(model), their_loglik = c(logLik(model)), their_seconds = seconds,
             reml_gain = gain, strict_aic = strict, first_order_only = lacks)
}

invisible(one(1))  # loads and compiles what the fits need
write.csv(do.call(rbind, lapply(seq_len(nrow(cases)), one)), row.names = FALSE)
