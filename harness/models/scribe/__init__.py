"""This goes once `connect.py` calls `builtin_player`."""
