"""Turning a log of the earlier harness into a run."""
