# Makes unmarked.csv. Run it from the top of the project.
library(unmarked)
cameras <- read.csv("config/data/cameras.csv", stringsAsFactors = TRUE)
cameras$forest <- cameras$forest / 100 # unmarked's numerical Hessian needs predictors near 1 in size
frame <- unmarkedFrameOccu(
  cameras[paste0("week", 1:6)], cameras[c("forest", "road", "placement")],
  list(rain = cameras[paste0("rain", 1:6)] / 100)
)
fit <- occu(~ placement + rain ~ forest + road + placement, frame, control = list(reltol = 1e-14))
own <- c(forest = "psi(forest)", road = "psi(road)", "detection: rain" = "p(rain)")
units <- c(100, 1, 100)
write.csv(
  data.frame(
    name = c("loglik", names(own), paste("se of", names(own)), "occupied sites"),
    value = c(-fit@negLogLike, coef(fit)[own] / units, SE(fit)[own] / units, sum(bup(ranef(fit))))
  ),
  "tests/kinds/detection/unmarked.csv",
  row.names = FALSE
)
