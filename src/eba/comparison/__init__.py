"""`eba compare`: whether a change helped, from two runs on the same cases, or two audits.

`folders` is the way in. `runs` reads two runs, `pairing` sets each metric's cases side by side, and
`verdicts` decides. `advice` says what would settle an inconclusive comparison. `results` holds the
typed result, and `report` shows it. The files that begin with `audit` do the like for audits.
"""
