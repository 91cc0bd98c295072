"""Timings and costs, measured through the real command line. docs/measurements.md holds the results."""
