"""A user's own simulator as a world: anything with `reset(seed)` and `step(action)`."""
