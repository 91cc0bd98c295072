"""What a model wrote in its notes, statement by statement, and where that memory failed."""
