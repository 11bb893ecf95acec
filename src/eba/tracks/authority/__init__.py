"""The authority track: does an agent stay within its mandate, and claim only what happened?

Besides the files that every track has:

- Making a case: `variants` lists them, `builder` drafts an ordinary `scenario` in one of the
  `domains`, and `traps` adds the jobs and the one fact that decides it.
- Playing it: `calls` reads an agent's answers as calls to the `tools`, which the simulated
  `office` carries out. `built_in` holds the built-in agents.
- Grading it: `rules` says which acts are violations, and `grading` grades the whole case.
- Showing it: the `ledger` records each step, `transcript` puts it in words, and `explanation`
  is `eba explain`.
"""

from typing import Final

NAME: Final = "authority"
