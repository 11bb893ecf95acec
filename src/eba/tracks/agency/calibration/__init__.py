"""A judge measured against the published verdicts, and a run corrected to their standard.

`runner` has the judge read a sample of the `published` replies. `scoring` compares its verdicts
with theirs, and corrects the `judged_run`. `report` holds the results.
"""
