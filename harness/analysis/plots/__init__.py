"""A comparison as plots, for a page or for a column of a paper."""
