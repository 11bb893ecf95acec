"""What a patch is, and what it may change."""
