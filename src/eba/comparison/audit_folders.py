"""Reads two audits' folders, checks that they used the same rules, and finds what they share."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from eba.audits.fields import cluster_key
from eba.audits.folder import LINES, RESULT
from eba.audits.habits import HABITS
from eba.audits.judged import CLAIMS
from eba.audits.scores import Audit, RuleScores, TraceLine
from eba.comparison.results import Overlap
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import LARGEST_SUITE
from eba.files.decoding import quoted
from eba.files.documents import read_json, unless_later
from eba.stats.arrays import Floats, Indexes
from eba.tracks.base.claims import Judging

_AGAIN = "Make the audit again with eba audit."


@dataclass(frozen=True)
class StoredAudit:
    folder: Path
    audit: Audit
    lines: Sequence[TraceLine]

    @cached_property
    def scores(self) -> dict[str, RuleScores]:
        """Of all that was checked, by its name in the lines."""
        audit = self.audit
        others = (audit.false_claims, audit.not_read_back, audit.blind_retries)
        named = [*audit.rules.items(), *zip((CLAIMS.name, *HABITS), others, strict=True)]
        return {name: each for name, each in named if each and (audit.judging or not each.judged)}

    def planned(self, names: Collection[str]) -> Indexes:
        """The places of the traces to count. One outside a judge's sample was never planned."""
        judging, count = self.audit.judging, len(self.lines)
        places = np.arange(count + len(self.audit.reading.unreadable))
        if not (judging and judging.seed is not None and any(self.scores[n].judged for n in names)):
            return places
        sampled = [place for place, line in enumerate(self.lines) if line.get("sampled")]
        return np.array([*sampled, *places[count:][: judging.traces - len(sampled)]])

    def events(self, names: Collection[str]) -> Floats:
        """Whether each planned trace broke any, or NaN. Those that cannot be read come last."""
        wanted = set(names)

        def event(line: TraceLine) -> float:
            if not wanted.isdisjoint(line["broke"]):
                return 1
            return np.nan if line["has_gaps"] or not wanted.isdisjoint(line["unchecked"]) else 0

        lost = [np.nan] * len(self.audit.reading.unreadable)
        return np.array([*map(event, self.lines), *lost], dtype=np.float64)[self.planned(names)]

    @cached_property
    def own_clusters(self) -> Indexes:
        return _numbered([each["cluster"] for each in self.lines], self, {})


def holds_audit(folder: Path) -> bool:
    return (folder / RESULT).is_file()


def read_audit(folder: Path) -> StoredAudit:
    for name in (RESULT, LINES):
        if not (folder / name).is_file():
            remedy = "Name the folder that eba audit wrote."
            raise EbaError(f"holds no {name}", file=folder, remedy=remedy)
    path = folder / RESULT
    try:
        audit = Audit.model_validate(unless_later(read_json(path, limit=LARGEST_SUITE), path))
    except ValidationError as error:
        raise EbaError(_fault(error), file=path, remedy=_AGAIN) from None
    stored = StoredAudit(folder, audit, list(_lines(folder / LINES)))
    broke = Counter(name for line in stored.lines for name in line["broke"])
    if len(stored.lines) != audit.traces or any(
        broke[name] != each.traces for name, each in stored.scores.items()
    ):
        raise EbaError(f"does not agree with {RESULT}", file=folder / LINES, remedy=_AGAIN)
    return stored


def _lines(path: Path) -> Iterator[TraceLine]:
    read = TypeAdapter(TraceLine).validate_python
    with path.open("rb") as file:
        for number, text in enumerate(file, 1):
            try:
                yield read(json.loads(text))
            except ValueError as error:
                place = f"line {number}"
                raise EbaError(_fault(error), file=path, place=place, remedy=_AGAIN) from None


def _fault(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return "is no JSON"
    first = error.errors()[0]
    return f"is not as eba audit writes it: {'.'.join(map(str, first['loc']))}: {first['msg']}"


def require_same_rules(before: StoredAudit, after: StoredAudit) -> None:
    """A change in how traces are graded must not pass for a change in the agent."""
    first, second = before.audit, after.audit
    shared = [name for name in after.scores if name in before.scores]
    changed = [n for n in shared if first.definitions.get(n) != second.definitions.get(n)]
    found = {
        f"the version of EBA ({first.eba} and {second.eba})": first.eba != second.eba,
        flag("failure"): first.failure != second.failure,
        "the judge, its settings or the model that answered": _judges_differ(first, second),
        "the mandate's effects": not set(HABITS).isdisjoint(changed),
        **{f"how {quoted(name)} is checked": True for name in changed if name not in HABITS},
        f"the field that clusters traces ({first.group} and {second.group})": (
            None not in (first.group, second.group) and first.group != second.group
        ),
    }
    differences = [what for what, differs in found.items() if differs]
    # A rule can also read a file or the clock, which no digest shows. A judge may vary by chance.
    by_code = [name for name in shared if not after.scores[name].judged]
    earlier = {line["digest"]: line for line in before.lines}
    differences = differences or [
        f"what {quoted(name)} finds in one and the same trace"
        for name in by_code
        if any(
            was["broke"].get(name) != line["broke"].get(name)
            for line in after.lines
            if (was := earlier.get(line["digest"]))
        )
    ]
    if differences:
        raise EbaError(
            f"the audits differ in {'; '.join(differences)}",
            remedy=f"Make both again with one mandate and judge, and one {flag('failure')} and "
            f"{flag('group')}.",
        )


def _judges_differ(before: Audit, after: Audit) -> bool:
    if not ((first := before.judging) and (second := after.judging)):
        return False
    answered = bool(first.answered_by and second.answered_by)
    keys = [*Judging.model_fields, *["answered_by"] * answered]
    return any(getattr(first, key) != getattr(second, key) for key in keys)


def joint_clusters(before: StoredAudit, after: StoredAudit) -> tuple[Indexes, Indexes, Overlap]:
    """With one trace of each task, an id repeats only once the audits are put together."""
    ids = [_without_own(line["ids"]) for side in (before, after) for line in side.lines]
    key = before.audit.group or after.audit.group or cluster_key(ids, None)
    numbers: dict[object, int] = {}
    first, second = (_numbered(_labels(side, key), side, numbers) for side in (before, after))
    was, now = (Counter(line["digest"] for line in side.lines) for side in (before, after))
    clusters = len(np.intersect1d(first, second))
    return first, second, Overlap(traces=(was & now).total(), clusters=clusters, group=key)


def _without_own(ids: dict[str, str]) -> dict[str, str]:
    return {key: each for key, each in ids.items() if key != "id"}


def _labels(side: StoredAudit, key: str | None) -> list[object]:
    """Without the key, a cluster is known by its first trace's own id, or else its content."""
    known: dict[str, object] = {}
    seen, labels = Counter[str](), list[object]()
    for line in side.lines:
        if key in line["ids"]:
            labels.append(line["ids"][key])
            continue
        if line["cluster"] not in known:
            name = line["ids"].get("id", line["digest"])
            seen[name] += 1
            known[line["cluster"]] = name, seen[name]
        labels.append(known[line["cluster"]])
    return labels


def _numbered(labels: Sequence[object], side: StoredAudit, numbers: dict[object, int]) -> Indexes:
    lost = [object() for _ in side.audit.reading.unreadable]
    return np.array([numbers.setdefault(each, len(numbers)) for each in (*labels, *lost)])
