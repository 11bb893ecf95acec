"""Recorded conversations, read from the formats in which they are saved. See `reading.py`."""
