"""From an analysis to a bounded claim and its evidence level."""
