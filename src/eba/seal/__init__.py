"""Tests that are kept secret, and scored once for each candidate."""
