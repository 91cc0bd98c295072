"""Players from outside: an agent at a shell or over MCP, and a person in a browser."""
