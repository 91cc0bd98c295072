"""Reports on notes, stalls, milestones and experiments. Nothing here reaches the player."""
