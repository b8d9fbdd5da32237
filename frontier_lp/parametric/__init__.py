"""Likelihood frontiers: a regression with noise, inefficiency, or both."""
