"""A run as a package that anyone can check."""
