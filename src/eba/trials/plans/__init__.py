"""A trial's plan: its fields, its power and its registration."""
