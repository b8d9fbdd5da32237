"""Plots, the HTML report, and the folder that a command writes."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach(__name__, submodules=["plots"])
