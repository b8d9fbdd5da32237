"""Outliers in data envelopment analysis (Boyd, Docken and Ruggiero, 2016)."""
