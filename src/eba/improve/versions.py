"""The versions that a campaign has held, and the hashes by which others know them."""

from contextlib import closing
from itertools import combinations
from pathlib import Path

from eba.agents.candidate import Candidate
from eba.core.hashing import Json, digest
from eba.runs.track import load_track


def versions_of(summary: Json) -> list[Json]:
    """The first and every kept one, in order. Each holds the patches of those before it."""
    first = summary["first"]
    kept = (each for each in summary["rounds"] if each["outcome"] == "kept")
    return [first, *({key: each[key] for key in first} for each in kept)]


def name_of(version: Json) -> str:
    return f"the version of round {version['round']}" if version["round"] else "the first version"


def is_version(agent_hash: str | None, version: Json, summary: Json) -> bool:
    """A model's hash covers the tracks that it was run on, and a seal has only one of them."""
    if agent_hash == version["agent_hash"]:
        return True
    if not version["candidate"].get("model"):
        return False
    capabilities = [load_track(name).capability for name in summary["splits"]]
    with closing(Candidate.of(version["candidate"]).subject(Path())) as model:
        return any(
            agent_hash == digest(model.identity(some).to_json())
            for count in range(1, len(capabilities) + 1)
            for some in combinations(capabilities, count)
        )
