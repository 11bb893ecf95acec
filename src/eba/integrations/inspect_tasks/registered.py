"""The tasks that Inspect finds through the entry point."""
