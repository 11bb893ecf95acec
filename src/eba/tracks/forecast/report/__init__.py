"""The forecast's part of a run's report: its `sections`, their `sentences` and their `charts`."""
