"""What measures a candidate: the splits, what is frozen, and the runs."""
