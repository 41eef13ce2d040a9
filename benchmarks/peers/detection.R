# Fits with unmarked the models that each folder's models.csv lists, to its data.csv, and writes answers.csv.
suppressMessages(library(unmarked))

frame_of <- function(data, kind) {
  site <- match(data$site, unique(data$site))
  seasons <- max(data$year)
  visit <- ave(site, site, data$year, FUN = seq_along)
  cells <- cbind(site, (data$year - 1) * max(visit) + visit)
  wide <- function(values) replace(matrix(NA, max(site), seasons * max(visit)), cells, values)
  sites <- data[!duplicated(site), grep("^x", names(data)), drop = FALSE]
  visits <- lapply(data[grep("^w", names(data))], wide)
  switch(kind,
    occupancy = unmarkedFrameOccu(wide(data$y), sites, visits),
    dynamic = unmarkedMultFrame(wide(data$y), sites, visits, numPrimary = seasons),
    unmarkedFramePCount(wide(data$y), sites, visits)
  )
}

fit <- function(model, frame) {
  both <- as.formula(paste("~", model$detection, "~", model$state))
  side <- function(text) as.formula(paste("~", text))
  switch(model$kind,
    occupancy = occu(both, frame),
    dynamic = colext(side(model$state), side(model$colonisation), ~1, side(model$detection), frame),
    pcount(both, frame, mixture = model$mixture)
  )
}

for (folder in commandArgs(TRUE)) {
  models <- read.csv(file.path(folder, "models.csv"), colClasses = "character")
  frame <- frame_of(read.csv(file.path(folder, "data.csv")), models$kind[1])
  answers <- lapply(split(models, seq_len(nrow(models))), function(model) {
    start <- proc.time()
    loglik <- tryCatch(-suppressWarnings(fit(model, frame))@negLogLike, error = function(error) NA)
    data.frame(loglik, seconds = sum((proc.time() - start)[1:2]))
  })
  write.csv(do.call(rbind, answers), file.path(folder, "answers.csv"), row.names = FALSE)
}
