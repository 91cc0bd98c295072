"""What a player can write, and with which tools: a file for each kind. The notes are always one string."""
