"""A language model as an agent, through Inspect AI."""
