# Kilometres between places, by the haversine formula.
great_circles <- function(longitude, latitude) {
  haversine <- function(degrees) sinpi(outer(degrees, degrees, "-") / 360)^2
  2 * 6371 * asin(sqrt(pmin(haversine(latitude) + tcrossprod(cospi(latitude / 180)) * haversine(longitude), 1)))
}
