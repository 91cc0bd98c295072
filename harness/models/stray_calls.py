from harness.models.screening import screened as mark_stray_call

__all__ = ["mark_stray_call"]
