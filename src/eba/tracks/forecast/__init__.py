"""Forecasts of what people answer, and of what interventions do.

A suite (`suites`) is made by the `builder` or is `bundled`, and must pass its `checks`. Its `cases`
are put to an agent (`capability`), or `predictions` come from a file. `scoring` turns them into
`scores`, which the `report` shows. `fiction` generates the bundled suite `fictional`.
"""
