skip <- function(name, reason) cat(sprintf("%40s", "unchecked"), encodeString(name), paste0("(", reason, ")\n"))
