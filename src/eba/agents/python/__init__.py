"""A user's Python code as an agent."""
