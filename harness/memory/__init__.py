"""What the player is shown of its past: the conversation, and the notebook."""
