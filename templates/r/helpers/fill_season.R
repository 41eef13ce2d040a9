# Puts in what is known of each site in one season, also where none of its visits could be used.
fill_season <- function(values, season, known) {
  sites <- which(!is.na(known))
  replace(values, (sites - 1) * length(values) / length(known) + season, known[sites])
}
