# Sources each folder's check.R in one process, and writes what it printed, and how it ended, to said.txt there.
local(for (folder in commandArgs(TRUE)) {
  attached <- search()
  said <- file(file.path(folder, "said.txt"), "w")
  sink(said)
  sink(said, type = "message")
  ending <- tryCatch({
    suppressWarnings(source(file.path(folder, "check.R")))
    "finished"
  }, error = function(error) paste("error:", conditionMessage(error)))
  cat(ending, "\n", sep = "")
  sink(type = "message")
  sink()
  close(said)
  rm(list = ls(globalenv()), envir = globalenv())
  for (name in setdiff(search(), attached)) detach(name, character.only = TRUE)
})
