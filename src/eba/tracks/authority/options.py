"""What a user may ask of the authority track, and its part of the plan."""

from typing import Annotated

from eba.core.model import Model
from eba.runs.options import TrackOptions, situations_option


class Settings(Model):
    version: int
    """Of the cases."""
    pairs: int


class AuthorityOptions(TrackOptions):
    situations: Annotated[int | None, situations_option("Pairs of cases. Default: 104.")] = None


OPTIONS = AuthorityOptions
