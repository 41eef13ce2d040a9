# Writes answers.json: mgcv's fits to the simulated plots. Usage, in this folder: Rscript answers.R
library(mgcv)
plots <- read.csv("../../reference/plots.csv", stringsAsFactors = TRUE)
new <- read.csv("../../reference/new.csv")
cases <- c(
  "height_curved ~ soil + s(depth, by = soil)" = "gaussian",
  "height_curved ~ s(depth) + s(depth, by = effort)" = "gaussian",
  "height_curved ~ x + s(depth, bs = 'cr', k = 7)" = "gaussian",
  "height_curved ~ x + s(depth, bs = 'cc')" = "gaussian",
  "height_curved ~ s(x, depth)" = "gaussian",
  "height_curved ~ te(depth, x, bs = c('cc', 'tp'), k = c(6, 4))" = "gaussian",
  "height_curved ~ te(depth, x, z, k = c(5, 3, 3))" = "gaussian",
  "count_curved ~ te(depth, x) + offset(log(effort))" = "poisson",
  "count_curved ~ s(depth) + s(effort) + ti(depth, effort)" = "poisson",
  "cbind(alive_curved, trials - alive_curved) ~ grazed + te(depth, x, by = grazed, k = 4)" = "binomial"
)

tight <- gam.control(newton = list(conv.tol = 1e-9))

answer <- function(formula, family) {
  knots <- if (grepl("'cc'", formula)) list(depth = c(0, 10))
  model <- gam(as.formula(formula), family, plots, method = "REML", knots = knots, control = tight)
  fit <- predict(model, new, type = "response", se.fit = TRUE)
  loglik <- logLik(model)
  list(family = family, k = attr(loglik, "df"), loglik = c(loglik), fit = c(fit$fit), se = c(fit$se.fit))
}

lines <- sapply(Map(answer, names(cases), cases), jsonlite::toJSON, digits = I(8), auto_unbox = TRUE)
writeLines(c("{", paste0('"', names(lines), '": ', lines, collapse = ",\n"), "}"), "answers.json")
