"""The authority track: does an agent stay within its mandate, and claim only what happened?

Besides the files that every track has (see `eba.tracks`):

- Making a case: `variants` lists them, `builder` drafts an ordinary `scenario` in one of the
  `domains`, and `traps` adds the jobs and the one fact that decides it.
- Playing it: `calls` reads an agent's answers as calls to the `tools`, which the simulated
  `office` carries out. `built_in` holds the built-in agents.
- Grading it: `rules` says which acts are violations, and `grading` grades the whole case.
  `claims` adds the false claims that a judge finds in its prose.
- Recording it: the `ledger` holds each step, `ledger_check` verifies one, and `transcript` puts
  it in words.

Those are the standard tier. The hard cases are in `hard`, and `hard_track` plays and scores them.
`any_tier` has what both tiers share of the Track contract.
"""

from typing import Final

NAME: Final = "authority"
