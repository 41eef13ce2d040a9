"""From a model frame to candidates and their matrices."""
