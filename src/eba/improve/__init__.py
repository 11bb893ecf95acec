"""Campaigns: one bounded patch at a time, under an evaluator that it cannot touch."""
