"""Distributions and links.

`scipy.special` is reached through `scipy`, which loads it on first use: Gaussian fits never pay for it.
"""
