"""Where patches come from: a search, a model, or a person's files."""
