"""A comparison's folder: its plan, its paid calls and its results."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.limits import MEBIBYTE
from eba.core.replies import shown
from eba.files.decoding import read_bytes
from eba.files.locking import holding
from eba.files.versions import unless_later
from eba.files.writing import write_json, write_text
from eba.judges.pairwise.judging import Judged
from eba.judges.pairwise.pairs import FIRST_WINS, SECOND_WINS, TIE

FORMAT = 1
_ANOTHER = "Choose another folder with --out."
_SIDES = {FIRST_WINS: "first", SECOND_WINS: "second", TIE: "tie", None: None}


@dataclass(frozen=True)
class Folder:
    path: Path
    plan: Json
    """What a later command must share with the first. The table may be mended or extended."""

    @classmethod
    def named_for(cls, plan: Json, file: Path, server: str | None) -> "Folder":
        """So that the same command finds it again, and no other does."""
        key = json.dumps([plan, str(file), server], sort_keys=True).encode()
        return cls(Path("eba-runs") / f"pairwise-{hashlib.sha256(key).hexdigest()[:8]}", plan)

    @property
    def calls(self) -> Path:
        return self.path / "calls.sqlite"

    @property
    def result(self) -> Path:
        return self.path / "result.json"

    @property
    def verdicts(self) -> Path:
        return self.path / "verdicts.jsonl"

    @property
    def _plan_file(self) -> Path:
        return self.path / "comparison.json"

    def require_same_plan(self) -> None:
        with self._explained():
            if not self._plan_file.exists():
                for taken in (self.result, self.verdicts):
                    if taken.exists():
                        cause = "it is not of a comparison, and would be overwritten"
                        raise EbaError(cause, file=taken, remedy=_ANOTHER)
                return
        try:
            stored = dict(json.loads(read_bytes(self._plan_file, 16 * MEBIBYTE)))
        except (ValueError, TypeError) as error:
            remedy = f"Restore it. Or else: {_ANOTHER}"
            raise EbaError("is damaged", file=self._plan_file, remedy=remedy) from error
        unless_later(stored, self._plan_file, FORMAT)
        for name, value in self.plan.items():
            if stored.get(name) != value:
                raise EbaError(
                    f"the folder holds a comparison with the {name} {shown(stored.get(name))}, "
                    f"not {shown(value)}",
                    file=self.path,
                    remedy=_ANOTHER,
                )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with holding(self.path):
            self.require_same_plan()
            write_json(self._plan_file, self.plan)
            yield

    def write(self, judged: Sequence[Judged], result: Json) -> None:
        write_text(self.verdicts, (json.dumps(_line(each)) + "\n" for each in judged))
        write_json(self.result, result)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"cannot be used as a folder: {error.strerror}"
            raise EbaError(cause, file=self.path, remedy=_ANOTHER) from error


def _line(judged: Judged) -> Json:
    pair, sides = judged.pair, ("first", "second")
    return {
        "place": pair.place,
        "prompt": pair.prompt,
        "outcome": judged.kind,
        "human": _SIDES[pair.human],
        "missing": {side: gap for side, gap in zip(sides, pair.gaps, strict=True) if gap},
        "orders": [
            {
                "shown_as_a": side,
                "winner": _SIDES[verdict.outcome],
                "reason": verdict.reason or None,
                "failure": verdict.failure,
            }
            for side, verdict in zip(sides, judged.verdicts, strict=True)
        ],
    }
