"""The tracks. In each, the same job has the same file name.

track         the `Track`, which hands each job to a file below
options       what a user may ask for
settings      what a plan fixes from that
cases         the planned cases, one case in play, and its stored result
capability    how a model is prompted, how an answer is read, and the built-in agents
scores        the track's part of a scorecard
scoring       from stored results to scores
report        from scores to sentences, tables and charts
metrics       what `eba compare` and `eba improve` read
inspect_task  the track as a task of `inspect eval`

A track may also have a `verification`, `release`, `seal`, `conformance` and `explanation`. `base`
holds their base classes, and the other code that tracks share.
"""
