"""Whether a well-formed suite can be trusted.

`validation` loads a suite with its problems, among them `giveaways` of the gold in a text (found
by its `numbers`). `clusters` tells which cases count as one observation. `report` shows the result.
"""
