"""A campaign's results, for people."""
