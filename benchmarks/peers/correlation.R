# Fits each formula of a folder's job.txt with the code on its first line, and writes answers.csv there.
suppressMessages({library(nlme); library(ape); library(phylolm); library(glmmTMB)})
for (folder in commandArgs(TRUE)) {
  job <- readLines(file.path(folder, "job.txt"))
  d <- read.csv(file.path(folder, "data.csv"))
  if ("east" %in% names(d)) d <- transform(d, place = numFactor(east, north), all = factor(1))
  if ("species" %in% names(d)) {
    tree <- read.tree(file.path(folder, "tree.nwk"))
    rownames(d) <- d$species
  }
  answers <- lapply(job[-1], function(terms) {
    f <- as.formula(paste("y ~", terms))
    start <- sum(proc.time()[1:2])
    fit <- tryCatch(suppressWarnings(eval(parse(text = job[1]))), error = function(e) NULL)
    seconds <- sum(proc.time()[1:2]) - start
    if (is.null(fit)) return(data.frame(terms, loglik = NA, k = NA, x1 = NA, se = NA, seconds))
    table <- coef(summary(fit))
    if (is.list(table) && !is.data.frame(table)) table <- table$cond
    x1 <- if ("x1" %in% rownames(table)) unlist(table["x1", 1:2]) else c(NA, NA)
    is_tree <- inherits(fit, "phylolm")
    data.frame(
      terms, loglik = if (is_tree) fit$logLik else as.numeric(logLik(fit)),
      k = if (is_tree) fit$p else attr(logLik(fit), "df"), x1 = x1[1], se = x1[2], seconds
    )
  })
  write.csv(do.call(rbind, answers), file.path(folder, "answers.csv"), row.names = FALSE)
}
