"""Turns a user's table of responses, answer counts or study effects into a suite."""
