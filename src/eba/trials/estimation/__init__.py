"""Arrays in, effects out."""
