"""Comparing runs. `comparison.compare` gives the result, and `plots.draw` its pictures."""
