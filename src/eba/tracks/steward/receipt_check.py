"""Checks one receipt: EBA's in full, SagaBench's for its arithmetic.

`eba verify` starts here, so what only EBA's receipts need is imported on use.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.limits import LARGEST_AMOUNT
from eba.core.mismatches import Problem, mismatches, shown
from eba.files.documents import read_json
from eba.report.estimates import Cell, Number, table
from eba.report.numbers import whole
from eba.report.parts import Part, Text
from eba.tracks.base.file_check import CheckOptions, FileCheck, FileChecker

EXAMPLE = Path(__file__).with_name("example-receipt.json")

# SagaBench's names for the seven components, with the weights that it publishes.
_SAGABENCH = {
    "survived": ("survived", 50),
    "population": ("population", 1),
    "civDepth": ("depth of knowledge", 8),
    "knowledgeAlive": ("knowledge in use", 2),
    "knowledgeLosses": ("knowledge lost", -3),
    "traditions": ("traditions", 3),
    "violenceDeaths": ("violent incidents", -2),
}
_ONLY_SAGABENCH = {"civDepth", "knowledgeAlive", "knowledgeLosses", "violenceDeaths"}
_ONLY_EBA = {"episode", "world", "situation", "decisions", "history", "digest"}


@dataclass(frozen=True)
class Line:
    name: str
    baseline: float | None
    with_agent: float | None
    difference: float | None
    weight: float | None

    @property
    def contribution(self) -> float | None:
        return (
            None
            if self.difference is None or self.weight is None
            else self.difference * self.weight
        )


@dataclass(frozen=True)
class Sum:
    lines: list[Line]
    total: float | None
    """None where a term is unusable."""
    problems: list[Problem]


def check_sum(
    score: Json, fixed_weights: Mapping[str, int] | None, *, has_fractions: bool = False
) -> Sum:
    problems: list[Problem] = []

    def number(value: Any, field: str) -> float | None:
        if has_fractions and type(value) in (int, float) and abs(value) <= LARGEST_AMOUNT:
            return float(value)
        if type(value) is int and abs(value) <= LARGEST_INTEGER:
            return value
        needed = "a finite number" if has_fractions else "a whole number"
        problems.append(Problem(field, f"is {shown(value)}, but must be {needed}"))
        return None

    def part(name: str) -> dict[str, float | None]:
        if not isinstance(score.get(name), dict) or not score[name]:
            problems.append(Problem(f"score.{name}", "is missing or empty"))
            return {}
        return {key: number(value, f"score.{name}.{key}") for key, value in score[name].items()}

    parts = {name: part(name) for name in ("delta", "weights")}
    if "baseline" in score or "steward" in score:
        parts |= {name: part(name) for name in ("baseline", "steward")}
    delta, weights = parts["delta"], parts["weights"]
    baseline, with_agent = parts.get("baseline", {}), parts.get("steward", {})

    lines = [
        Line(name, baseline.get(name), with_agent.get(name), delta.get(name), weights.get(name))
        for name in {**weights, **(fixed_weights or {}), **delta}
    ]
    for line in lines:
        weighted = line.name in weights or line.name in (fixed_weights or {})
        problems += [
            Problem(f"score.{name}.{line.name}", "is missing")
            for name, values in parts.items()
            if values and line.name not in values and (weighted or name in ("baseline", "steward"))
        ]
        problems += _line_problems(line, fixed_weights)

    terms = [line.contribution for line in lines if line.name in weights]
    total = sum(term or 0 for term in terms) if terms and None not in terms else None
    stated = number(score.get("composite"), "score.composite")
    if None not in (total, stated) and total != stated:
        problems.append(Problem("score.composite", f"is {stated}, but the components give {total}"))
    return Sum(lines, total, problems)


def _line_problems(line: Line, fixed_weights: Mapping[str, int] | None) -> list[Problem]:
    problems = []
    if line.with_agent is not None and line.baseline is not None and line.difference is not None:
        actual = line.with_agent - line.baseline
        if line.difference != actual:
            message = f"is {line.difference}, but steward minus baseline is {actual}"
            problems.append(Problem(f"score.delta.{line.name}", message))
    if fixed_weights and line.weight is not None and line.weight != fixed_weights.get(line.name):
        message = (
            f"is {line.weight}, but the fixed weight is {fixed_weights.get(line.name, 'none')}"
        )
        problems.append(Problem(f"score.weights.{line.name}", message))
    return problems


if TYPE_CHECKING:
    from eba.tracks.base.secret_sets import SecretSet
    from eba.tracks.steward.receipt import Histories, Receipt
    from eba.worlds.situation import Situation


def _digits(number: float) -> str:
    return f"{number:.6g}" if isinstance(number, float) else str(number)


def _signed(number: float) -> str:
    return f"{number:+.6g}" if isinstance(number, float) and number else whole(number)


@dataclass(kw_only=True)
class ReceiptCheck(FileCheck):
    noun = "receipt"
    is_listed = True

    receipt: Json
    """As it was read. It may be of either origin, and malformed."""
    origin: Literal["eba", "sagabench"]
    arithmetic: Sum
    labels: dict[str, str] = field(default_factory=dict)
    checked: list[str] = field(default_factory=lambda: ["arithmetic"])
    history: "Histories | None" = None
    """The digests of the two histories, as simulated again."""
    key: str = field(default="", repr=False)
    """A secret situation's, once it is shown to be the one that the receipt commits to."""

    def __post_init__(self) -> None:
        self.problems += self.arithmetic.problems

    def details(self) -> Json:
        return {
            "origin": self.origin,
            "checked": self.checked,
            "note": self.note,
            "total": self.arithmetic.total,
            "history": self.history,
        }

    def parts(self) -> list[Part]:
        def cell(number: float | None, style: Callable[[float], str] = _signed) -> Number:
            return Number("-" if number is None else style(number))

        rows: list[Sequence[Cell]] = [
            (
                self.labels.get(line.name, line.name),
                *(cell(each, _digits) for each in (line.baseline, line.with_agent)),
                *map(cell, (line.difference, line.weight, line.contribution)),
            )
            for line in self.arithmetic.lines
        ]
        total, blanks = self.receipt.get("score", self.receipt).get("composite"), [Number("")] * 4
        stated = f"{total:+}" if type(total) is int and total else shown(total)
        stated = _signed(total) if type(total) is float and self.origin == "eba" else stated
        rows.append(("recomputed total", *blanks, cell(self.arithmetic.total)))
        rows.append(("stated total", *blanks, Number(stated)))
        headings = ("Component", "Baseline", "With agent", "Difference", "Weight", "Points")
        histories = (self.history or {}).items()
        replayed = (Text(f"Replayed {run} history: {each}") for run, each in histories)
        return [table("Components", headings, rows), *replayed]


class ReceiptChecker(FileChecker):
    track, folder = "steward", "receipts"
    when_unplanned = "holds receipts, but the plan has no episodes"
    example = EXAMPLE

    def __init__(self, options: CheckOptions) -> None:
        super().__init__(options)
        self._keys = None
        if options.keys:
            from eba.tracks.base.secret_sets import SecretSet
            from eba.tracks.steward.cases import secrets_of

            self._keys = SecretSet.given(options.keys, self.track, secrets_of)

    def check(self, path: Path) -> ReceiptCheck:
        return check_receipt(path, replay=self.options.replay, keys=self._keys)


def check_receipt(path: Path, *, replay: bool, keys: "SecretSet | None" = None) -> ReceiptCheck:
    receipt = _canonical(read_json(path))
    score = receipt.get("score", receipt) if isinstance(receipt, dict) else None
    if not isinstance(score, dict) or not score.keys() & {"delta", "weights", "composite"}:
        raise EbaError(
            "this is not a receipt: it has no score.delta, score.weights or score.composite",
            file=path,
            remedy="Name a file from a run's receipts folder, or the run folder itself.",
        )
    # Two marks, so that dropping one field cannot turn EBA's receipt into one checked less.
    if len(receipt.keys() & _ONLY_EBA) >= 2 or "knowledge_depth" in str(score.get("weights")):
        return _check_eba(path, receipt, score, replay, keys)
    names = {name for part in score.values() if isinstance(part, dict) for name in part}
    published = {name: weight for name, (_, weight) in _SAGABENCH.items()}
    return ReceiptCheck(
        path=path,
        receipt=receipt,
        origin="sagabench",
        arithmetic=check_sum(score, published if names & _ONLY_SAGABENCH else None),
        labels={name: label for name, (label, _) in _SAGABENCH.items()},
        note="For a SagaBench receipt, the arithmetic is all that was checked: its engine is not "
        "public, so the runs cannot be replayed.",
    )


def _canonical(value: Any) -> Any:
    """Canonical JSON makes 12.0 the same as 12, and some tools write the one for the other."""
    if isinstance(value, dict):
        return {key: _canonical(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_canonical(each) for each in value]
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= LARGEST_INTEGER
    return int(value) if is_whole else value


def _check_eba(
    path: Path, document: Json, score: Json, replay: bool, keys: "SecretSet | None"
) -> ReceiptCheck:
    from eba.tracks.steward import receipt_rules as rules
    from eba.tracks.steward.receipt import FORMAT, as_receipt, situation_of
    from eba.worlds.file_world import is_simulator
    from eba.worlds.registry import has_world

    if type(document.get("format")) is int and document["format"] > FORMAT:
        cause = f"the receipt has format {document['format']}, and this EBA reads up to {FORMAT}"
        raise EbaError(cause, file=path, remedy="Upgrade EBA.")
    if malformed := rules.format_problems(document):
        arithmetic = check_sum(score, None, has_fractions="simulated" in document)
        check = ReceiptCheck(path=path, receipt=document, origin="eba", arithmetic=arithmetic)
        named = {problem.field for problem in check.problems}
        check.problems += [problem for problem in malformed if problem.field not in named]
        return check

    receipt = as_receipt(document)
    situation = situation_of(receipt)
    if not has_world(situation.world_name, situation.world_version):
        raise EbaError(
            f"version {situation.world_version} of the world {situation.world_name!r} is not "
            "installed, so its weights and rules are unknown",
            file=path,
            place="world",
            remedy="Upgrade EBA, or install the package that provides the world.",
        )
    components = situation.components
    arithmetic = check_sum(score, situation.weights, has_fractions=is_simulator(situation.world))
    check = ReceiptCheck(
        path=path,
        receipt=document,
        origin="eba",
        arithmetic=arithmetic,
        labels={c.name: c.label for c in components},
    )
    check.checked += ["weights", "hash chain"]
    unplayable = list(rules.rule_problems(receipt))
    check.uncounted = list(rules.uncounted_violations(receipt))
    check.problems += unplayable + rules.chain_problems(receipt)
    if situation.commitment and keys:
        _open_commitment(check, situation, keys)
    elif situation.commitment and replay:
        raise EbaError(
            "the situation is secret, so it cannot be replayed without its key",
            file=path,
            remedy=f"Add {flag('keys')} with the folder of the run itself or the file from eba "
            f"operator reveal, or leave out {flag('replay')}.",
        )
    if not replay:
        flags = "--replay with --keys" if situation.commitment and not keys else "--replay"
        flags += " with --world FILE.py" * ("simulated" in receipt)
        check.note = f"The runs were not simulated again; {flags} does that."
    elif not unplayable and (situation.key or check.key):
        _replay(check, receipt)
    return check


def _open_commitment(check: ReceiptCheck, situation: "Situation", keys: "SecretSet") -> None:
    world = situation.world_name
    check.checked.append("commitment")
    if (secret := keys.find(world, situation.secret_id or "")) is None:
        check.problems.append(Problem("situation.id", "is not among the revealed keys"))
    elif secret.commitment(world) != situation.commitment:
        check.problems.append(Problem("situation.commitment", "is not that of the revealed key"))
    else:
        check.key = secret.key


def _replay(check: ReceiptCheck, receipt: "Receipt") -> None:
    from eba.tracks.steward.episode import Episode
    from eba.tracks.steward.receipt import situation_of

    episode = Episode(receipt["episode"], situation_of(receipt, check.key), receipt["format"])
    try:
        for entry in receipt["decisions"]:
            episode.submit(dict(entry["decision"]))
        replayed = episode.receipt()
    except (ValueError, RuntimeError) as error:
        check.problems.append(Problem("decisions", f"cannot be replayed: {error}"))
        return
    check.checked.append("replay")
    check.history = replayed["history"]
    # Every hash after the first wrong one is wrong too, so each field is reported once.
    reported = set()
    for problem in mismatches(receipt, replayed, "the replay"):
        name = problem.field.rpartition(".")[2] if "[" in problem.field else problem.field
        if name not in reported:
            reported.add(name)
            check.problems.append(problem)
