"""The caller's own loop: it asks for observations and submits decisions."""

DEFAULT_TRACK = "steward"
"""What an outside agent plays, in its own loop, over HTTP or MCP, or through Gymnasium."""
