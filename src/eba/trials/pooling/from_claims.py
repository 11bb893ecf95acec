"""Reads trials from the claims that `eba trial analyze` wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.scoring_version import version_of
from eba.files.decoding import quoted
from eba.runs.welfare import read_claim
from eba.trials.analysis.verdicts import BY_DROPOUT
from eba.trials.claims.phrases import assumption
from eba.trials.claims.replication import why_a_copy
from eba.trials.estimation.allowance import CAUTIOUS_DELTA
from eba.trials.pooling.collection import IF_DISTINCT, Collection, Trial, as_one, without_repeats
from eba.trials.pooling.pool import NORMAL_REACH

_SAME = {"outcome": "outcome", "unit": "unit", "kind": "kind of outcome", "better": "better side"}
_OWN_DIRECTIONS_SINCE = 4
"""Before this scoring version, a secondary outcome from a flag took the primary's direction."""


@dataclass(frozen=True)
class _Claim:
    path: Path
    stored: Json
    rows: list[Json]
    """The effects to pool: one for each arm."""

    @property
    def content(self) -> Json:
        return dict(self.stored["plan"]["content"]) if self.stored["plan"] else {}


def trials_in_claims(
    paths: Sequence[Path], outcome: str | None, arm: str | None, *, distinct: bool = False
) -> Collection:
    claims = [_read(path, outcome, arm) for path in paths]
    _refuse_repeats(claims, distinct)
    _refuse_mixtures(claims)
    trials = [_trial(claim, name) for claim, name in zip(claims, _names(claims), strict=True)]
    # P5 is a claim's own, about one pair of populations. Pooling does not pass it on.
    level = min("P4", *(claim.stored["evidence_level"] for claim in claims))
    row = claims[0].rows[0]
    # Dropout is allowed for in the pool's own verdict.
    reasons = [row["withheld"] for claim in claims for row in claim.rows if row["better"]]
    is_doubted = any(reason and not reason.startswith(BY_DROPOUT) for reason in reasons)
    is_doubted |= any(trial.facts["doubts"] for trial in trials)
    warnings = list(_warnings(claims, trials))
    if not distinct and not _are_registered_apart(claims):
        # Two trials of one design can well be close. Pairs were judged by their exact figures.
        trials, said = without_repeats(trials, fewest=3, may_be_counts=row["kind"] == "yes_no")
        warnings += said
    return Collection(
        trials,
        level,
        "pooling gives the lowest level among the trials, and at most P4",
        {"name": row["outcome"], **{key: row[key] for key in ("unit", "kind", "better")}},
        warnings,
        "a trial that is in doubt is among them" if is_doubted else None,
    )


def _read(path: Path, outcome: str | None, arm: str | None) -> _Claim:
    stored = read_claim(path)
    rows = [row for row in stored["effects"] if outcome or row["role"] == "primary"]
    for key, wanted in (("outcome", outcome), ("arm", arm)):
        known = ", ".join(dict.fromkeys(quoted(row[key]) for row in rows)) or "none"
        rows = [row for row in rows if not wanted or _plain(row[key]) == _plain(wanted)]
        if wanted and not rows:
            raise EbaError(f"has no {key} {quoted(wanted)}", file=path, remedy=f"It has: {known}.")
    if not rows or any(row["effect"]["value"] is None or not _error(row) for row in rows):
        remedy = "Leave it out, and say so where you report the result."
        raise EbaError("has no effect with an interval to pool", file=path, remedy=remedy)
    if stored["exploratory"] and version_of(stored) < _OWN_DIRECTIONS_SINCE:
        rows = [{**row, "better": None} if row["role"] == "secondary" else row for row in rows]
    return _Claim(path, stored, rows)


def _error(row: Json) -> float:
    """What the interval implies, which keeps its allowance for few clusters or interim looks."""
    effect = row["effect"]
    if effect["low"] is None:
        return 0.0
    return float(max(effect["se"] or 0, (effect["high"] - effect["low"]) / (2 * NORMAL_REACH)))


def _marks(claim: _Claim) -> Iterator[tuple[str, object]]:
    """What two claims share only if they are about the same trial."""
    if plan := claim.stored["plan"]:
        yield "has the same plan as", (plan.get("versions") or [plan["hash"]])[0]
        if outside := plan["outside"]:
            yield "has the same registration as", _plain(f"{outside['registry']} {outside['id']}")


def _refuse_repeats(claims: list[_Claim], distinct: bool) -> None:
    seen: dict[tuple[str, object], _Claim] = {}
    remedy = "Give each trial once, by its latest analysis."
    for first, claim in combinations(claims, 2):
        if why := why_a_copy(first.stored, claim.stored, distinct=distinct):
            is_sure = why_a_copy(first.stored, claim.stored, distinct=True)
            advice = remedy if is_sure else f"{remedy} {IF_DISTINCT}"
            raise EbaError(f"{why} {first.path}", file=claim.path, remedy=advice)
    for claim in claims:
        for mark in _marks(claim):
            if (first := seen.setdefault(mark, claim)) is not claim:
                raise EbaError(f"{mark[0]} {first.path}", file=claim.path, remedy=remedy)


def _are_registered_apart(claims: list[_Claim]) -> bool:
    """Counts can tie, so for yes/no trials their own entries in a registry say more."""
    return all(
        claim.rows[0]["kind"] == "yes_no" and (claim.stored["plan"] or {}).get("outside")
        for claim in claims
    )


def _refuse_mixtures(claims: list[_Claim]) -> None:
    first = claims[0]
    for claim in claims[1:]:
        for key, what in _SAME.items():
            ours, theirs = claim.rows[0][key] or "", first.rows[0][key] or ""
            if _plain(ours) != _plain(theirs):
                raise EbaError(
                    f"its {what} is {quoted(ours)}, but that of {first.path} is {quoted(theirs)}",
                    file=claim.path,
                    remedy="Pool one outcome in one unit, or convert the effects in a table.",
                )
    synthetic = [claim for claim in claims if claim.stored["data"]["origin"] == "synthetic"]
    if 0 < len(synthetic) < len(claims):
        cause = "rests on synthetic data, and other claims do not"
        raise EbaError(cause, file=synthetic[0].path, remedy="Pool each kind apart.")


def _names(claims: list[_Claim]) -> list[str]:
    titles = [claim.content.get("title") for claim in claims]
    return [
        title if title and titles.count(title) == 1 else str(claim.path)
        for title, claim in zip(titles, claims, strict=True)
    ]


def _trial(claim: _Claim, name: str) -> Trial:
    rows = claim.rows
    allowances = [(row["attrition"] or {}).get("allowance") or (0, 0) for row in rows]
    down, up = (sum(shifts) / len(rows) for shifts in zip(*allowances, strict=True))
    trial = as_one(
        name,
        [row["effect"]["value"] for row in rows],
        [_error(row) for row in rows],
        claim=claim.stored["digest"],
        evidence_level=claim.stored["evidence_level"],
        arms=[row["arm"] for row in rows],
        withheld=next(filter(None, (row["withheld"] for row in rows if row["better"])), None),
        doubts=list(_doubts(claim)),
    )
    return replace(trial, allowance=(down, up))


def _doubts(claim: _Claim) -> Iterator[str]:
    """Biases too small to decide one trial can still add up to a pooled verdict."""
    if claim.stored["sample_ratio"].get("failed"):
        yield "its sample-ratio check failed"
    if any(row["attrition"] and "allowance" not in row["attrition"] for row in claim.rows):
        yield "its claim holds no allowance for its dropout, so analyse it again"


def _warnings(claims: list[_Claim], trials: list[Trial]) -> Iterator[str]:
    for claim, trial in zip(claims, trials, strict=True):
        name = quoted(trial.name)
        if claim.stored["claim"]["harms_found"]:
            yield f"{name} found a harm. Read its claim: only one outcome is pooled."
        if trial.facts["withheld"]:
            yield f"The verdict of {name} was withheld: {trial.facts['withheld']}."
        elif trial.facts["doubts"]:
            yield f"{name} is in doubt: {'; '.join(trial.facts['doubts'])}."
        if trial.effects > 1:
            yield f"The {trial.effects} arms of {name} are averaged. Choose one with --arm."
        deltas = [(row["attrition"] or {}).get("delta", CAUTIOUS_DELTA) for row in claim.rows]
        if (delta := min(deltas)) < CAUTIOUS_DELTA:
            yield f"The plan of {name} assumes that {assumption(delta)}."
    if len({claim.stored["claim"]["agent_hash"] for claim in claims}) > 1:
        yield "The plans do not all name the same agent, so the mean is that of no one agent."


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
