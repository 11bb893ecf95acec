"""Whether a well-formed suite can be trusted.

`loading` reads a suite with its problems, and `leakage` finds them: near-`copies` across splits
(by `similarity`), and `giveaways` of the gold in a text (by its `numbers`). `clusters` tells which
cases count as one observation.
"""
