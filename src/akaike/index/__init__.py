"""The pages that list many analyses: results/index.html, and the report of a dataset with many species."""
