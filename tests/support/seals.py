"""Quick seals and openings for tests."""

import json
from dataclasses import dataclass
from pathlib import Path

import eba
from eba.agents.candidate import read_candidate
from eba.agents.factory import choose_agent
from eba.seal.folder import opening_name
from eba.seal.keys import state_folder
from eba.seal.opening import announce, open_once
from eba.seal.steward import SealSteward
from eba.seal.submissions import submission_of


@dataclass(frozen=True)
class Seal:
    folder: Path
    key: Path

    @property
    def options(self):
        """As every steward's command takes them."""
        return self.folder, "--key", self.key

    @property
    def state(self):
        return state_folder(self.key)

    def opening(self, candidate, against=None):
        """Announces and opens, and gives the record's path.

        A subject is an agent's name, the Path of a candidate file, an Agent or a AnswersFile.
        """
        steward = SealSteward(self.folder, self.key)
        gold = steward.gold()
        submissions = [
            submission_of(_subject(each), gold, steward.commitment)
            for each in (candidate, against)
            if each
        ]
        announce(steward, *submissions)
        return self.folder / opening_name(open_once(steward, *submissions).number)


def make_seal(parent, name="seal", **options):
    """Takes those of `create_seal`. By default: ten practice situations, and five openings."""
    if "suite" not in options:
        options = {"world": "practice", "situations": 10, **options}
    seal = Seal(parent / name, parent / f"{name}.key")
    eba.create_seal(seal.folder, key=seal.key, **{"openings": 5, **options})
    return seal


def _subject(named):
    if isinstance(named, Path):
        return read_candidate(named).subject(named.parent)
    return choose_agent(named, None) if isinstance(named, str) else named


def log_of(seal):
    return [json.loads(line) for line in (seal.folder / "log.jsonl").read_text().splitlines()]


def bytes_under(*folders):
    files = (each for folder in folders for each in folder.rglob("*") if each.is_file())
    return b"".join(each.read_bytes() for each in files)
