"""A comparison as figures, for a page or for a column of a paper."""
