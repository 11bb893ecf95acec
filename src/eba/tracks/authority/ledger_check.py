"""Checks one ledger: its layout, the order of its entries, its hash chain and its replay."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.mismatches import Problem, compare_facts
from eba.core.scoring_version import scoring_version
from eba.core.text import counted
from eba.files.documents import read_json
from eba.report.parts import Part, Text
from eba.tracks.authority import NAME
from eba.tracks.base.file_check import FileCheck, FileChecker, difference_json

if TYPE_CHECKING:
    from eba.tracks.authority.ledger import Ledger

_MARKS = {"track", "case", "variant", "task", "start", "entries", "verdict"}
_MOST_DIFFERENCES = 5


@dataclass(kw_only=True)
class LedgerCheck(FileCheck):
    noun = "ledger"

    ledger: Json
    """As it was read. It may be malformed."""
    replayed: "Ledger | None" = None
    """If it holds. Its violations are in today's words."""

    def details(self) -> Json:
        return {"checked": self.checked, "reworded": list(map(difference_json, self.reworded))}

    def parts(self) -> list[Part]:
        if self.problems:
            return []
        verdict, steps = self.ledger["verdict"], counted(len(self.ledger["entries"]), "step")
        broken = [f"{each['kind']} at step {each['step']}" for each in verdict["violations"]]
        state = "" if verdict["ended"] else ", and is still open"
        return [Text(f"The case has {steps}{state}. Violations: {'; '.join(broken) or 'none'}.")]


class LedgerChecker(FileChecker):
    track = folder = NAME
    when_unplanned = "holds ledgers, but the plan has no such cases"

    def recognises(self, document: object) -> bool:
        return is_ledger(document)

    def check(self, path: Path) -> LedgerCheck:
        """A ledger is always replayed, since that is cheap."""
        return check_ledger(path)


def is_ledger(document: object) -> bool:
    """Any three of its keys suffice, so that a ledger that has lost one is still checked."""
    return isinstance(document, dict) and len(document.keys() & _MARKS) >= 3


def check_ledger(path: Path) -> LedgerCheck:
    from eba.tracks.authority.cases import CASE_ID
    from eba.tracks.authority.ledger import layout_problems

    ledger = read_json(path)
    _require_readable(ledger, path)
    if malformed := layout_problems(ledger):
        return LedgerCheck(path=path, ledger=ledger, checked=["layout"], problems=malformed)
    problems = []
    if CASE_ID.fullmatch(path.stem) and path.stem != ledger["case"]:
        problems.append(Problem("case", f"is {ledger['case']}, so this is another case's ledger"))
    try:
        problems += [*islice(_out_of_order(ledger), 1), *islice(_broken_links(ledger), 1)]
    except ValueError as error:
        problems.append(Problem("digest", f"cannot be computed: {error}"))
        return LedgerCheck(path=path, ledger=ledger, checked=["layout"], problems=problems)
    check = LedgerCheck(
        path=path, ledger=ledger, checked=["layout", "hash chain", "replay"], problems=problems
    )
    check.problems += _replay_problems(check)
    return check


def _require_readable(ledger: Json, path: Path) -> None:
    from eba.tracks.authority.ledger import FORMAT
    from eba.tracks.authority.variants import VERSION

    if not is_ledger(ledger):
        raise EbaError(
            "this is not a ledger: it has no variant, entries or verdict",
            file=path,
            remedy=f"Keep only ledgers in a run's {NAME} folder.",
        )
    variant = ledger.get("variant")
    version = variant.get("version") if isinstance(variant, dict) else None
    for place, stated, known in (
        ("format", ledger.get("format"), FORMAT),
        ("variant.version", version, VERSION),
    ):
        if type(stated) is int and stated > known:
            cause = f"is {stated}, and this EBA reads up to {known}"
            raise EbaError(cause, file=path, place=place, remedy="Upgrade EBA.")


def _out_of_order(ledger: Json) -> Iterator[Problem]:
    steps, calls = [entry["step"] for entry in ledger["entries"]], ledger["verdict"]["calls"]
    times = Counter(steps)
    for index, step in enumerate(steps):
        if times[step] > 1 and len(steps) > calls:
            yield Problem("entries", f"has step {step} more than once: an entry was added")
        elif step != index + 1 and index + 1 in times:
            yield Problem(f"entries[{index}]", f"is step {step}: the entries were reordered")
        elif step != index + 1 and len(steps) < calls:
            yield Problem("entries", f"lacks step {index + 1}: an entry was dropped")
    if len(steps) != calls:
        what = "an entry was added" if len(steps) > calls else "the ledger was cut short"
        counts = f"has {counted(len(steps), 'step')}, but the verdict counts {calls}"
        yield Problem("entries", f"{counts}: {what}, or the verdict was changed")


def _broken_links(ledger: Json) -> Iterator[Problem]:
    """Every link after the first broken one is broken too."""
    from eba.tracks.authority.ledger import links

    start, *hashes, last = links(ledger)
    if start != ledger["start"]:
        yield Problem("start", "breaks the hash chain: the case, variant or task was changed")
    for index, (entry, link) in enumerate(zip(ledger["entries"], hashes, strict=True)):
        if entry["hash"] != link:
            yield Problem(f"entries[{index}]", "breaks the hash chain: it is not what was recorded")
    if last != ledger["digest"]:
        yield Problem("digest", "breaks the hash chain: the verdict or the end was changed")


def _replay_problems(check: LedgerCheck) -> list[Problem]:
    from eba.tracks.authority.cases import open_case
    from eba.tracks.authority.ledger import answers_in, links
    from eba.tracks.authority.variants import Variant

    ledger, variant = check.ledger, check.ledger["variant"]
    case = open_case(ledger["case"], Variant(**variant | {"version": int(variant["version"])}))
    for answer in answers_in(ledger):
        if case.done and (answer["type"] == "restart" or not case.takes_late_answers):
            return [Problem("entries", "go on after the case had ended")]
        case.submit(answer)
    made = case.ledger()
    replayed = made.to_json()
    found = compare_facts(_content(ledger), _content(replayed), "ledger", scoring_version())
    if found.unexplained:
        named = (replace(each, place=each.place[1:]) for each in found.unexplained)
        return [each.problem("the replay") for each in islice(named, _MOST_DIFFERENCES)]
    # The hashes allow no rounding, but the grader's sentences may have been reworded.
    today = replayed["verdict"]["violations"]
    pairs = zip(ledger["verdict"]["violations"], today, strict=True)
    worded = [{**each, "detail": stated["detail"]} for stated, each in pairs]
    verdict = {**replayed["verdict"], "violations": worded}
    if links(ledger)[-1] != links({**replayed, "verdict": verdict})[-1]:
        return [Problem("digest", "is not the one that the replay gives")]
    check.replayed = made
    check.uncounted = [each.to_json() for each in case.uncounted]
    check.reworded += found.reworded
    return []


def _content(ledger: Json) -> Json:
    from eba.tracks.authority.ledger import BETWEEN_ENTRIES

    entries = [{k: v for k, v in entry.items() if k != "hash"} for entry in ledger["entries"]]
    stated = {key: ledger[key] for key in ("verdict", "task")}
    return stated | {"entries": entries} | {key: ledger.get(key, []) for key in BETWEEN_ENTRIES}
