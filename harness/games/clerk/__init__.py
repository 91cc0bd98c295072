"""Clerk: reading its screen, marking its trials, and scribe, its built-in player."""
