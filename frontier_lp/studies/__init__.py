"""Data generators, Monte Carlo runs, and the figures and tables of three papers."""
