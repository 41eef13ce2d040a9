# Keywords of `akaike.compare` for plots.csv. After a change, run `Rscript answers.R` here.
gaussian:
  all_subsets: height ~ x * soil + I(x^2) + z
gaussian-constrained:
  all_subsets: height ~ x + z + log(depth) + soil + grazed
  keep: [x]
  max_terms: 3
  exclusive: [[z, grazed]]
  criterion: BIC
gaussian-no-intercept:
  all_subsets: height ~ 0 + soil + x + z
  keep: [soil]
gaussian-nested:
  all_subsets: height ~ soil / x + poly(depth, 2) + offset(effort)
gaussian-links:
  models:
    identity: height ~ x + soil
    log: {formula: height ~ x + soil, link: log}
    inverse: {formula: height ~ x + z, link: inverse}
lognormal:
  all_subsets: mass ~ scale(x) + z + soil + offset(log(effort))
  family: lognormal
gamma:
  all_subsets: mass ~ x + z + soil
  family: gamma
gamma-links:
  family: gamma
  models:
    log: mass ~ z + soil
    identity: {formula: mass ~ z + soil, link: identity}
    inverse: {formula: mass ~ z + soil, link: inverse}
    lognormal: {formula: mass ~ z + soil, family: lognormal}
poisson:
  all_subsets: count ~ x + z + soil * grazed + offset(log(effort))
  family: poisson
  criterion: AIC
poisson-identity:
  all_subsets: count ~ grazed + soil
  family: poisson
  link: identity
  criterion: AICc
poisson-overdispersed:
  criterion: QAICc
  all_subsets: clumped ~ x + z + soil
  family: poisson
negbin:
  all_subsets: clumped ~ x + z + soil + offset(log(effort))
  family: negbin
negbin1:
  all_subsets: clumped ~ x + z + soil
  family: negbin1
binary:
  all_subsets: present ~ x * z + soil
  family: binomial
binomial-links:
  family: binomial
  criterion: AICc
  models:
    logit: cbind(alive, trials - alive) ~ x + soil
    probit: {formula: "cbind(alive, trials - alive) ~ x + soil", link: probit}
    cloglog: {formula: "cbind(alive, trials - alive) ~ x + z + soil", link: cloglog}
binomial-overdispersed:
  all_subsets: cbind(hatched, trials - hatched) ~ x + z + soil
  family: binomial
  link: cloglog
  criterion: QAIC
betabinomial:
  all_subsets: cbind(hatched, trials - hatched) ~ x + z + soil
  family: betabinomial
beta:
  all_subsets: cover ~ x + z + soil
  family: beta
  link: probit
tweedie:
  all_subsets: catch ~ x + soil + offset(log(effort))
  family: tweedie
zero-inflated:
  all_subsets: patchy ~ x + z + soil
  family: negbin
  zero_inflation: ~ z
hurdle:
  all_subsets: patchy ~ x + soil + offset(log(effort))
  family: poisson
  hurdle: ~ z + grazed
two-part:
  family: negbin
  models:
    plain: patchy ~ x + z
    inflated: {formula: patchy ~ x, zero_inflation: ~ z}
    hurdle: {formula: patchy ~ x, hurdle: ~ z}
    linear: {formula: patchy ~ x, family: negbin1, hurdle: ~ z}
smooth-gaussian:
  all_subsets: height_curved ~ x + depth + s(depth) + soil
smooth-gamma:
  family: gamma
  models:
    one: mass_curved ~ x + s(depth)
    two: mass_curved ~ s(x, k = 5) + s(depth, k = 7)
smooth-counts:
  criterion: AIC
  models:
    poisson: {formula: count_curved ~ x + s(depth) + offset(log(effort)), family: poisson}
smooth-negbin:
  all_subsets: clumped_curved ~ x + s(depth)
  family: negbin
smooth-binomial:
  criterion: QAICc
  all_subsets: cbind(hatched_curved, trials - hatched_curved) ~ x + s(depth)
  family: binomial
mixed-gaussian:
  models:
    fixed: height_grouped ~ x + soil
    intercepts: height_grouped ~ x + soil + (1 | site)
    slopes: height_grouped ~ x + soil + (x | site)
    uncorrelated: height_grouped ~ x + soil + (x || site)
    crossed: height_grouped ~ x + soil + (1 | site) + (1 | year)
mixed-lognormal:
  all_subsets: mass_grouped ~ x + z + (1 | site)
  family: lognormal
mixed-gamma:
  all_subsets: mass_grouped ~ x + z + (x | site)
  family: gamma
mixed-poisson:
  all_subsets: count_grouped ~ x + z + offset(log(effort)) + (1 | site / year)
  family: poisson
  criterion: AICc
mixed-negbin:
  all_subsets: clumped_grouped ~ x + soil + (1 | site) + (1 | year)
  family: negbin
mixed-binomial:
  family: binomial
  criterion: AIC
  models:
    logit: cbind(alive_grouped, trials - alive_grouped) ~ x + (x | site)
    cloglog: {formula: "cbind(alive_grouped, trials - alive_grouped) ~ x + (x || site)", link: cloglog}
    beta: {formula: "cbind(alive_grouped, trials - alive_grouped) ~ x + (1 | site)", family: betabinomial}
mixed-binary:
  all_subsets: present_grouped ~ x + z + (1 | site)
  family: binomial
  link: probit
mixed-beta:
  all_subsets: cover_grouped ~ x + z + (1 | site)
  family: beta
mixed-tweedie:
  all_subsets: catch_grouped ~ x + (1 | site)
  family: tweedie
mixed-two-part:
  family: negbin
  models:
    inflated: {formula: patchy_grouped ~ x + (1 | site), zero_inflation: ~ z}
    hurdle: {formula: patchy_grouped ~ x + (1 | site), hurdle: ~ z}
    linear: {formula: patchy_grouped ~ x + (1 | site), family: negbin1, zero_inflation: ~ z}
compois:
  all_subsets: count ~ x
  family: compois
truncated:
  all_subsets: I(count + 1) ~ x + z
  family: truncated_poisson
  criterion: AICc
truncated-mixed:
  all_subsets: I(clumped_grouped + 1) ~ x + (1 | site)
  family: truncated_negbin
ordbeta:
  all_subsets: pmin(pmax(2 * cover - 0.4, 0), 1) ~ x + z
  family: ordbeta
hurdle-gamma:
  all_subsets: catch_grouped ~ x + z + (1 | site)
  family: gamma
  hurdle: ~ z
dispersion-beta:
  all_subsets: cover ~ x + soil
  family: beta
  dispersion: ~ x + soil
dispersion-mixed:
  all_subsets: clumped_grouped ~ x + z + (1 | site)
  family: negbin
  dispersion: ~ x
weights-gaussian:
  all_subsets: height ~ x + z + soil
  weights: effort
weights-poisson:
  all_subsets: count ~ x + z
  family: poisson
  criterion: AICc
  weights: effort
