"""The forecast track: what will people answer, and what will interventions do?

Besides the files that every track has (see `eba.tracks`):

- A suite (`suites`) is made by the `builder` or is `bundled`, and must pass its `checks`.
  `fiction` generates the bundled suite `fictional`.
- `training` holds what a forecaster may know of the training split.
- `predictions` are read from an agent's answers, or from a file.
"""

from typing import Final

NAME: Final = "forecast"
