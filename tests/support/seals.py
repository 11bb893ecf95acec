"""Quick seals and openings for tests."""

import json
from dataclasses import dataclass
from pathlib import Path

from eba.agents.candidate import read_candidate
from eba.agents.choosing import choose_agent
from eba.seal.creation import Order, create
from eba.seal.folder import opening_name
from eba.seal.keys import state_folder
from eba.seal.opening import announce, open_seal
from eba.seal.steward import Steward
from eba.seal.submissions import enter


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

        A subject is an agent's name, the Path of a candidate file, an Agent or a PredictionFile.
        """
        steward = Steward(self.folder, self.key)
        gold = steward.gold()
        entrants = [
            enter(_subject(each), gold, steward.commitment) for each in (candidate, against) if each
        ]
        announce(steward, *entrants)
        return self.folder / opening_name(open_seal(steward, *entrants)["number"])


def make_seal(parent, name="seal", **order):
    """Takes the fields of `Order`. By default: ten practice situations, and five openings."""
    if "suite" in order:
        order["suite"] = str(order["suite"])
    else:
        order = {"worlds": ["practice"], "situations": 10, **order}
    seal = Seal(parent / name, parent / f"{name}.key")
    create(seal.folder, seal.key, Order(**{"most_openings": 5, **order}))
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
