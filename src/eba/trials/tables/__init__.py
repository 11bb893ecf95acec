"""Reads a trial's columns as labels, ids, numbers or yes/no, for assignment and analysis alike."""
