"""From a user's options to a running loop."""
