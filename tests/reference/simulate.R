# Writes plots.csv and new.csv: simulated plots within sites, with a response for each family.
# Usage: Rscript simulate.R [SEED]
set.seed(as.integer(c(commandArgs(TRUE), 1)[1]))
n <- 144
site <- rep(1:12, each = 12)
plots <- data.frame(
  site = sprintf("s%02d", site), year = paste0("y", rep(1:6, 24)),
  x = rnorm(n), z = rnorm(n), depth = runif(n, 1, 9), effort = runif(n, 0.5, 3),
  soil = sample(c("clay", "loam", "sand"), n, TRUE), grazed = sample(c("no", "yes"), n, TRUE),
  trials = sample(4:15, n, TRUE)
)
fixed <- with(plots, 0.4 * x + 0.08 * z + 0.25 * (soil == "loam"))
curved <- fixed + 0.5 * sin(plots$depth)
grouped <- fixed + rnorm(12, 0, 0.6)[site] + rnorm(12, 0, 0.3)[site] * plots$x + rnorm(6, 0, 0.3)[rep(1:6, 24)]
for (suffix in c("", "_curved", "_grouped")) {
  eta <- switch(suffix, "_curved" = curved, "_grouped" = grouped, fixed)
  mu <- exp(1 + eta)
  events <- rpois(n, sqrt(mu) / 1.2)
  responses <- data.frame(
    height = 10 + 2 * eta + rnorm(n), mass = rgamma(n, 5, 5 / mu),
    count = rpois(n, mu * plots$effort), clumped = rnbinom(n, 2, mu = 2 * mu),
    patchy = rnbinom(n, 3, mu = 2 * mu) * rbinom(n, 1, plogis(1 - 0.8 * plots$z)),
    present = rbinom(n, 1, plogis(1.5 * eta)), alive = rbinom(n, plots$trials, plogis(eta)),
    hatched = rbinom(n, plots$trials, rbeta(n, 5 * plogis(eta), 5 * plogis(-eta))),
    cover = rbeta(n, 12 * plogis(eta), 12 * plogis(-eta)), catch = rgamma(n, events, scale = sqrt(mu))
  )
  plots[paste0(names(responses), suffix)] <- responses
}
numbers <- sapply(plots, is.double)
plots[numbers] <- signif(plots[numbers], 4)
write.csv(plots, "plots.csv", row.names = FALSE, quote = FALSE)
new <- data.frame(
  x = c(-1.5, 0, 2), z = c(1, 0, -1), depth = c(1.5, 5, 9.5), effort = c(1, 2, 4),
  soil = c("sand", "clay", "loam"), grazed = c("no", "yes", "yes")
)
write.csv(new, "new.csv", row.names = FALSE, quote = FALSE)
