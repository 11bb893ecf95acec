"""The authority track's part of a plan."""

from eba.core.model import Model


class Settings(Model):
    version: int
    """Of the cases."""
    pairs: int
