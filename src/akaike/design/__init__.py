"""Design matrices, spline bases, groupings, responses and subsets, which every kind of model may use."""
