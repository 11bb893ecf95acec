"""Randomised trials with people, from the plan to a claim.

    plans/        the plan, its faults, its power and its registration
    assignment/   draws the arms, or reads them from GrowthBook
    analysis/     from a table of outcomes to effects and verdicts; `results.py` has the models
    claims/       from an analysis to claim.json, its evidence level and its report
    pooling/      random effects over several trials
    rehearsal/    runs a planned trial inside a world, where the truth is known

They share `tables/` (reading columns), `estimation/` (the statistics), `privacy.py` (small cells),
`fields.py` and `options.py`. The commands are in `eba/commands/trial.py`.
"""
