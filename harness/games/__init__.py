"""A folder for each game that the harness knows. docs/games.md says what one may hold.

This lies below the record and the referee, so a game's code can read neither a log nor game memory.
"""
