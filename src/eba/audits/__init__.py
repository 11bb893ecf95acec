"""Holds recorded traces against a mandate. See `runner.py`."""
