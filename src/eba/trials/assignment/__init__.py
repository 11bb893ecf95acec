"""Assigns consenting people to the arms of a plan."""
