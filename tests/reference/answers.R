# Writes answers.json: R's ranking and averages for each case of cases.yaml.
# Usage, in this folder: Rscript answers.R
source("fits.R")
plots <- read.csv("plots.csv")
new <- read.csv("new.csv")
GLOBAL_KEYS <- c("family", "link", "zero_inflation", "hurdle", "dispersion", "weights")

powers <- function(term) table(strsplit(gsub("I\\((\\w+)\\^2\\)", "\\1:\\1", term), ":")[[1]])
needs <- function(term, lower) {
  term != lower && isTRUE(all(powers(lower) <= powers(term)[names(powers(lower))]))
}

is_allowed <- function(held, all, case) {
  rivals <- c(case$exclusive, lapply(all, function(term) c(term, sprintf("s(%s)", term))))
  all(case$keep %in% held) && length(held) <= (case$max_terms %||% Inf) &&
    all(vapply(rivals, function(group) sum(group %in% held) <= 1, TRUE)) &&
    !any(vapply(setdiff(all, held), function(lower) any(vapply(held, needs, TRUE, lower)), TRUE))
}

candidates <- function(case) {
  shared <- case[intersect(GLOBAL_KEYS, names(case))]
  if (is.null(case$all_subsets)) {
    return(lapply(case$models, function(m) modifyList(shared, if (is.list(m)) m else list(formula = m))))
  }
  whole <- terms(as.formula(case$all_subsets))
  labels <- attr(whole, "term.labels")
  is_random <- grepl("|", labels, fixed = TRUE)
  offsets <- as.character(attr(whole, "variables"))[1 + attr(whole, "offset")]
  always <- c(attr(whole, "intercept"), offsets, sprintf("(%s)", labels[is_random]))
  labels <- labels[!is_random]
  subsets <- lapply(seq_len(2^length(labels)) - 1, function(i) labels[bitwAnd(i, 2^(seq_along(labels) - 1)) > 0])
  subsets <- Filter(function(held) is_allowed(held, labels, case), subsets)
  names(subsets) <- sapply(subsets, function(held) if (length(held)) paste(held, collapse = " + ") else "1")
  lapply(subsets, function(held) {
    c(shared, formula = paste(deparse(whole[[2]]), "~", paste(c(always, held), collapse = " + ")))
  })
}

# Among the cases only all subsets need c-hat, so the global model is the case's own formula.
criterion_of <- function(case) {
  name <- case$criterion %||% "auto"
  has_trials <- identical(case$family, "binomial") && grepl("cbind", case$all_subsets %||% "")
  is_counted <- identical(case$family, "poisson") || has_trials
  is_plain <- !is.null(case$all_subsets) && is.null(case$hurdle %||% case$zero_inflation)
  if (is_counted && is_plain && (name == "auto" || startsWith(name, "Q"))) {
    whole <- fit_model(c(case, formula = case$all_subsets), plots)
    if (name != "auto" || pchisq(whole$pearson, whole$residual_df, lower.tail = FALSE) < 0.05) {
      return(list(name = sub("auto", "QAICc", name), c_hat = max(whole$pearson / whole$residual_df, 1)))
    }
  }
  list(name = sub("auto", "AICc", name), c_hat = 1)
}

# `target(fit, parameters)` gives one model's estimates; intervals are tail areas on the scale `link_of(fit)`.
average <- function(fits, weights, target, link_of) {
  parts <- lapply(fits, function(fit) {
    slopes <- numDeriv::jacobian(function(p) target(fit, p), fit$parameters, method.args = list(r = 2, d = 1e-5))
    list(value = target(fit, fit$parameters), se = sqrt(rowSums((slopes %*% fit$covariance) * slopes)))
  })
  do.call(rbind, lapply(seq_along(parts[[1]]$value), function(j) {
    value <- sapply(parts, function(part) part$value[j])
    se <- sapply(parts, function(part) part$se[j])
    mean <- sum(weights * value)
    row <- data.frame(estimate = mean, se = sqrt(sum(weights * (se^2 + (value - mean)^2))))
    if (anyNA(sapply(fits, `[[`, "df"))) return(row)
    held <- se > 1e-12 # the interval of an effect is over the models that hold its predictor
    below <- function(limit) weighted.mean(w = weights[held], mapply(function(fit, value, se) {
      link <- link_of(fit)
      pt((link$linkfun(limit) - link$linkfun(value)) * link$mu.eta(link$linkfun(value)) / se, fit$df)
    }, fits[held], value[held], se[held]))
    range <- range(value - 8 * se, value + 8 * se)
    bounds <- sapply(fits, function(fit) link_of(fit)$name)
    if (any(bounds != "identity")) range[1] <- max(range[1], 1e-9)
    if (any(bounds %in% c("logit", "probit", "cloglog"))) range[2] <- min(range[2], 1 - 1e-9)
    limits <- sapply(c(0.025, 0.975), function(p) uniroot(function(v) below(v) - p, range, tol = 1e-10)$root)
    if (!all(held)) limits <- range(limits, mean)
    cbind(row, lower = limits[1], upper = limits[2])
  }))
}

effects_of <- function(fits, weights) {
  formulas <- unlist(lapply(fits, function(fit) c(fit$spec$formula, fit$spec$zero)))
  used <- unlist(lapply(formulas, function(formula) all.vars(as.formula(formula))))
  do.call(rbind, lapply(intersect(setdiff(names(new), "effort"), used), function(name) {
    column <- plots[[name]]
    settings <- if (is.numeric(column)) quantile(column, c(0.25, 0.75)) else sort(unique(column))
    changes <- function(fit, p) {
      means <- sapply(settings, function(setting) mean(fit$mean(p, replace(plots, name, setting))))
      means[-1] - means[1]
    }
    label <- if (is.numeric(column)) name else paste0(name, settings[-1])
    cbind(name = label, average(fits, weights, changes, function(fit) make.link("identity")))
  }))
}

coefficients_of <- function(fits, weights) {
  held <- lapply(fits, function(fit) rbind(fit$parameters, diag(fit$covariance))[, fit$fixed, drop = FALSE])
  do.call(rbind, lapply(unique(unlist(lapply(held, colnames))), function(name) {
    has <- sapply(held, function(own) name %in% colnames(own))
    pairs <- sapply(held, function(own) if (name %in% colnames(own)) own[, name] else c(0, 0))
    pooled <- function(w) c(mean <- sum(w * pairs[1, ]), sqrt(sum(w * (pairs[2, ] + (pairs[1, ] - mean)^2))))
    numbers <- c(pooled(weights), pooled(weights * has / sum(weights[has])))
    data.frame(name = name, t(setNames(numbers, c("full", "full_se", "conditional", "conditional_se"))))
  }))
}

answer <- function(case) {
  criterion <- criterion_of(case)
  fits <- lapply(candidates(case), function(spec) {
    fit <- fit_model(spec, plots)
    if (!startsWith(criterion$name, "Q")) return(fit)
    modifyList(fit, list(k = fit$k + 1, covariance = fit$covariance * criterion$c_hat, df = fit$residual_df))
  })
  n <- nrow(plots)
  k <- sapply(fits, `[[`, "k")
  loglik <- sapply(fits, `[[`, "loglik")
  score <- -2 * loglik / criterion$c_hat + switch(sub("Q", "", criterion$name),
    AIC = 2 * k, AICc = 2 * k + 2 * k * (k + 1) / (n - k - 1), BIC = k * log(n)
  )
  weights <- as.numeric(MuMIn::Weights(score))
  list(
    criterion = criterion$name,
    selection = data.frame(name = names(fits), k, loglik, score, weight = weights, row.names = NULL),
    coefficients = coefficients_of(fits, weights),
    effects = effects_of(fits, weights),
    predictions = average(fits, weights, function(fit, p) fit$mean(p, new), function(fit) fit$link)
  )
}

answers <- lapply(yaml::read_yaml("cases.yaml"), answer)
lines <- sapply(answers, jsonlite::toJSON, dataframe = "columns", digits = I(8), auto_unbox = FALSE, rownames = FALSE)
writeLines(c("{", paste0('"', names(lines), '": ', lines, collapse = ",\n"), "}"), "answers.json")
