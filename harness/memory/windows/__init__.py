"""What becomes of the conversation: a file for each kind."""
