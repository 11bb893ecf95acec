"""An agent in charge of a world, measured against the same world left alone.

A run: `options` and `cases` plan the episodes; `situation`, `episode` and `edicts` play them;
`receipt` and `outcome` record them; `scoring` makes `scores`; `report` shows those.
Checks: `receipt_check` and `verification` for results, and `validity` for a world itself.
Analyses that simulate again use `rollouts`: the `planner`, and `explanation`.
"""
