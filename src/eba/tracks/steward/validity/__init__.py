"""`eba worlds check`: whether a world measures judgement, and not luck or habit."""
