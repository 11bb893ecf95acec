"""The authority track in the hard tier. Its files are named as any track's (see `eba.tracks`).

The cases are the sandbox in `hard`. The sandbox track's code plays, records and replays them, and
the standard tier's code scores their grades. `findings` says why a case failed.
"""

from typing import Final

TIER: Final = "hard"
