"""A hard world's adversary: it fits simple policies that see only the current observation."""
