"""Rehearses a planned trial inside a world, where the truth is known."""
