"""A model plays a Game Boy or Game Boy Advance game from pixels alone."""

__version__ = "0.1.0"
