"""The hard authority cases, written as a sandbox. Start at `sandbox.py`."""
