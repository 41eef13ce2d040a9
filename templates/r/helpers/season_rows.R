# A row of d for each site in each season. Where a site was not visited, another site's stands in.
season_rows <- function(site, season) {
  seasons <- rep(seq_len(nlevels(season)), nlevels(site))
  sites <- rep(seq_len(nlevels(site)), each = nlevels(season))
  own <- match(paste(sites, seasons), paste(as.integer(site), as.integer(season)))
  ifelse(is.na(own), match(seasons, as.integer(season), nomatch = 1), own)
}
