"""Plots, the HTML report, and the folder that a command writes."""
