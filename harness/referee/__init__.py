"""Scoring milestones from game memory, on the far side of the wall from the player."""
