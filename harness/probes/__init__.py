"""Asking a model about recorded moments. It changes nothing in the run."""
