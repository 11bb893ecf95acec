"""An opening: the signed record of one candidate's one scoring."""

from pathlib import Path

from eba.core.hashing import Json
from eba.runs.faults import broken_parts
from eba.runs.gate import BLOCKED
from eba.seal.signed import read_signed


def read_opening(path: Path) -> Json:
    """Anyone can sign a file, so compare its `seal` and `steward` with the commitment's."""
    return read_signed(path, "opening")


def has_failed(opening: Json) -> bool:
    comparison = opening["comparison"] or {}
    is_worse = comparison.get("verdict") == "worse" or bool(comparison.get("broken"))
    return opening["gate"]["status"] == BLOCKED or is_worse or bool(broken_parts(opening["scores"]))
