# The usual R analysis: fit the global model, dredge it and average.
suppressPackageStartupMessages(library(MuMIn))
options(na.action = "na.fail")

global_call <- function(peer, family, formula, zero_inflated) {
  formula <- as.formula(formula, env = globalenv())
  stock <- switch(family, gamma = quote(Gamma("log")), as.name(family))
  switch(peer,
    glm = switch(family,
      gaussian = bquote(lm(.(formula), data = field)),
      negbin = bquote(MASS::glm.nb(.(formula), data = field)),
      bquote(glm(.(formula), family = .(stock), data = field))),
    lme4 = bquote(lme4::glmer(.(formula), family = .(stock), data = field)),
    mgcv = bquote(mgcv::gam(.(formula), family = .(stock), data = field, method = "REML")),
    pscl = bquote(pscl::zeroinfl(.(as.formula(paste(deparse1(formula), "| 1"))), dist = "negbin", data = field)),
    glmmTMB = bquote(glmmTMB::glmmTMB(.(formula), data = field,
      family = .(if (family == "negbin") quote(glmmTMB::nbinom2) else stock),
      ziformula = .(if (zero_inflated) ~1 else ~0))))
}

select_models <- function(peer, family, formula, zero_inflated = FALSE, bare = FALSE) {
  global <- eval(global_call(peer, family, formula, zero_inflated), globalenv())
  table <- suppressMessages(dredge(global, rank = "AICc"))
  if (bare) return(list(table = table))
  list(global = global, table = table, weights = sw(table), average = model.avg(table))
}
