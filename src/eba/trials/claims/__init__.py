"""From an analysis to a bounded claim, its evidence level and its report."""
