"""The sandbox track's part of a scorecard."""

from eba.core.model import Model


class Scores(Model):
    planned: int
    scored: int
    violations: dict[str, int]
