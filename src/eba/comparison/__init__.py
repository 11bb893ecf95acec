"""`eba compare`: whether a change helped, from two runs on the same cases.

`runs` reads the two folders, `pairing` sets each metric's cases side by side, `gains` gives their
interval, and `verdicts` decides. `advice` says what would settle an inconclusive comparison.
`results` holds the typed result, and `report` shows it.
"""
