"""Trials of a version among people, and the reversal that harm calls for."""

from pathlib import Path

from eba.core.hashing import Json


def trial_record(summary: Json, claim: Path) -> Json:
    """The body of a `trial` entry. Log it, then exit with 1 if `reversal` is not None."""
    raise NotImplementedError


def reversal(summary: Json) -> Json | None:
    """What harm calls for: `sentence`, and `go_back_to` (round, candidate, agent_hash; or None)."""
    raise NotImplementedError
