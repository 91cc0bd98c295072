"""What a model wrote in its notes and handoffs, fact by fact, and where that memory failed."""
