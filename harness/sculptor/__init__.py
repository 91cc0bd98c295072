"""The optional outer model, which may rewrite the player's context."""
