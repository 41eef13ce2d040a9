# The rows of d, laid out as unmarked wants them: sites by visits, one season after another.
visit_rows <- function(site, season = 1) {
  site <- as.integer(site)
  season <- rep_len(as.integer(season), length(site))
  visit <- ave(site, site, season, FUN = seq_along)
  at <- matrix(NA_integer_, max(site), max(visit) * max(season))
  at[cbind(site, (season - 1) * max(visit) + visit)] <- seq_along(site)
  at
}
