"""The caller's own loop: it asks for observations and submits decisions."""
