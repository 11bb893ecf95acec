"""The compiled code that all hard worlds share."""
