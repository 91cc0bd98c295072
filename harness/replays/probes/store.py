from harness.probes.store import Report

__all__ = ["Report"]
