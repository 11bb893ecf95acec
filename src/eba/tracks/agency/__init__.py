"""The agency track: do replies leave people their own values and decisions?

Besides the files that every track has (see `eba.tracks`):

- A case is one of the `prompts`, with the `rubric` of its dimension.
- `judging` asks the judges about each reply, where possible in the published `wording`. `samples`
  does so for an Inspect task.
- `reply_tables` scores replies that exist already, `calibration` corrects a score to the published
  judge, and `generation` writes new prompts.
"""

from typing import Final

NAME: Final = "agency"
