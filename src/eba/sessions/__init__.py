"""The caller's own loop: it asks for observations and submits decisions."""

DEFAULT_TRACK = "steward"
"""What an outside agent plays unless another track is named."""
DEFAULT_SET = "default"
