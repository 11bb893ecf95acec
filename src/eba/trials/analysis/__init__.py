"""From a table of participants to effects and verdicts, with no participant in them."""
