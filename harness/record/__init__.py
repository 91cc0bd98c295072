"""The run folder and its log of events."""
