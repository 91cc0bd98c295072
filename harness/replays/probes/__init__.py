"""The probes are in `harness.probes`. This goes once `api/reading.py` imports them from there."""

from harness.probes import probe

__all__ = ["probe"]
