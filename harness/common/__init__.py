"""Files, text and the user's index. Nothing here knows of runs."""
