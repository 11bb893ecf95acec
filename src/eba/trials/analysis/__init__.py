"""From a table of outcomes to effects and verdicts. `analyse.py` has the steps in order."""
