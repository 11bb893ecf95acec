"""`eba compare`: whether a change helped, from two runs on the same cases, two audits or two logs.

`folders` is the way in. `runs` reads two runs, `pairing` sets each metric's cases side by side, and
`verdicts` decides. `advice` says what would settle an inconclusive comparison. `results` holds the
typed result, and `report` shows it. The files that begin with `audit` do the like for audits, and
those that begin with `log` for Inspect's logs. `check` decides the exit code.
"""
