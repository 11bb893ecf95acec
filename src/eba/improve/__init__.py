"""Whether a change helped, under an evaluator that it could not touch."""
