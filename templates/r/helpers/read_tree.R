# The tree of these species. In its file, any unusual character of a name is written as in a URL.
read_tree <- function(file, species) {
  tree <- read.tree(beside(file))
  tree$tip.label <- vapply(tree$tip.label, URLdecode, "", USE.NAMES = FALSE)
  Encoding(tree$tip.label) <- "UTF-8"
  keep.tip(collapse.singles(tree), unique(species))
}
