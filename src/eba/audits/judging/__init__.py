"""The work of `eba audit --judge`: false claims, and rules written in words."""
