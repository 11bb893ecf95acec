"""Reads trials from the claims that `eba trial analyze` wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.trials.analysis.results import ArmEffect
from eba.trials.analysis.verdicts import BY_DROPOUT
from eba.trials.claims.claim import ClaimFile, read_claim_file
from eba.trials.claims.phrases import lenient_assumption
from eba.trials.claims.replication import why_a_copy
from eba.trials.fields import EvidenceLevel
from eba.trials.pooling.collection import (
    ClaimSource,
    Collection,
    PooledOutcome,
    Trial,
    combined_trial,
    if_distinct,
    without_duplicates,
)
from eba.trials.pooling.pool import NORMAL_REACH

_OWN_DIRECTIONS_SINCE = 4
"""Before this scoring version, a secondary outcome from a flag took the primary's direction."""


@dataclass(frozen=True)
class _Claim:
    path: Path
    stored: ClaimFile
    rows: list[ArmEffect]
    """The effects to pool: one for each arm."""

    @property
    def source(self) -> ClaimSource:
        return ClaimSource(
            claim=self.stored.digest,
            evidence_level=self.stored.evidence_level,
            arms=[row.arm for row in self.rows],
            withheld=next((row.withheld for row in self.rows if row.better and row.withheld), None),
            doubts=list(_doubts(self)),
        )


def trials_in_claims(
    paths: Sequence[Path], outcome: str | None, arm: str | None, *, distinct: bool = False
) -> Collection:
    claims = [_read(path, outcome, arm) for path in paths]
    _refuse_duplicates(claims, distinct)
    _refuse_mixtures(claims)
    trials = [_trial(claim, name) for claim, name in zip(claims, _names(claims), strict=True)]
    # P5 is about one pair of populations, so a pooled result is at most P4.
    levels: list[EvidenceLevel] = ["P4", *(claim.stored.evidence_level for claim in claims)]
    row = claims[0].rows[0]
    # Dropout is allowed for in the pool's own verdict.
    reasons = [row.withheld for claim in claims for row in claim.rows if row.better]
    is_doubted = any(reason and not reason.startswith(BY_DROPOUT) for reason in reasons)
    is_doubted |= any(claim.source.doubts for claim in claims)
    warnings = list(_warnings(claims, trials))
    if not distinct and not _are_registered_apart(claims):
        # Two trials of one design can well be close. Pairs were judged by their exact figures.
        trials, said = without_duplicates(trials, fewest=3, may_be_counts=row.kind == "yes_no")
        warnings += said
    return Collection(
        trials,
        min(levels),
        "pooling gives the lowest level among the trials, and at most P4",
        PooledOutcome(name=row.outcome, unit=row.unit, kind=row.kind, better=row.better),
        warnings,
        "a trial that is in doubt is among them" if is_doubted else None,
    )


def _read(path: Path, outcome: str | None, arm: str | None) -> _Claim:
    stored = read_claim_file(path)
    rows = stored.effects if outcome else stored.primaries
    rows = _only(rows, "outcome", outcome, [row.outcome for row in rows], path)
    rows = _only(rows, "arm", arm, [row.arm for row in rows], path)
    if not rows or not all(map(_error, rows)):
        remedy = "Leave it out, and say so where you report the result."
        raise EbaError("has no effect with an interval to pool", file=path, remedy=remedy)
    if stored.exploratory and stored.scoring_version < _OWN_DIRECTIONS_SINCE:
        rows = [
            row.model_copy(update={"better": None}) if row.role == "secondary" else row
            for row in rows
        ]
    return _Claim(path, stored, rows)


def _only(
    rows: list[ArmEffect], what: str, wanted: str | None, names: list[str], path: Path
) -> list[ArmEffect]:
    """The rows whose name is the one wanted, or all if none is."""
    if not wanted:
        return rows
    kept = [row for row, name in zip(rows, names, strict=True) if _plain(name) == _plain(wanted)]
    if not kept:
        known = ", ".join(map(quoted, dict.fromkeys(names))) or "none"
        raise EbaError(f"has no {what} {quoted(wanted)}", file=path, remedy=f"It has: {known}.")
    return kept


def _error(row: ArmEffect) -> float:
    """The standard error that the interval implies, with any widening for clusters or looks."""
    low, high = row.effect.estimate.low, row.effect.estimate.high
    if low is None or high is None:
        return 0.0
    return max(row.effect.se or 0.0, (high - low) / (2 * NORMAL_REACH))


def _identifiers(claim: _Claim) -> Iterator[tuple[str, object]]:
    """What two claims share only if they are about the same trial."""
    if plan := claim.stored.plan:
        yield "has the same plan as", (plan.versions or [plan.hash])[0]
        if outside := plan.outside:
            yield "has the same registration as", _plain(f"{outside.registry} {outside.id}")


def _refuse_duplicates(claims: list[_Claim], distinct: bool) -> None:
    seen: dict[tuple[str, object], _Claim] = {}
    remedy = "Give each trial once, by its latest analysis."
    for first, claim in combinations(claims, 2):
        if why := why_a_copy(first.stored, claim.stored, distinct=distinct):
            is_sure = why_a_copy(first.stored, claim.stored, distinct=True)
            advice = remedy if is_sure else f"{remedy} {if_distinct(flag('distinct'))}"
            raise EbaError(f"{why} {first.path}", file=claim.path, remedy=advice)
    for claim in claims:
        for identifier in _identifiers(claim):
            if (first := seen.setdefault(identifier, claim)) is not claim:
                raise EbaError(f"{identifier[0]} {first.path}", file=claim.path, remedy=remedy)


def _are_registered_apart(claims: list[_Claim]) -> bool:
    """Yes/no trials can tie by chance, so separate registrations show that they differ."""
    return all(
        claim.rows[0].kind == "yes_no" and claim.stored.plan and claim.stored.plan.outside
        for claim in claims
    )


def _refuse_mixtures(claims: list[_Claim]) -> None:
    first = claims[0]
    for claim in claims[1:]:
        for what, ours in _outcome_of(claim).items():
            theirs = _outcome_of(first)[what]
            if _plain(ours) != _plain(theirs):
                raise EbaError(
                    f"its {what} is {quoted(ours)}, but that of {first.path} is {quoted(theirs)}",
                    file=claim.path,
                    remedy="Pool one outcome in one unit, or convert the effects in a table.",
                )
    synthetic = [claim for claim in claims if claim.stored.origin == "synthetic"]
    if 0 < len(synthetic) < len(claims):
        cause = "rests on synthetic data, and other claims do not"
        raise EbaError(cause, file=synthetic[0].path, remedy="Pool each kind apart.")


def _outcome_of(claim: _Claim) -> dict[str, str]:
    row = claim.rows[0]
    return {
        "outcome": row.outcome,
        "unit": row.unit,
        "kind of outcome": row.kind,
        "better side": row.better or "",
    }


def _names(claims: list[_Claim]) -> list[str]:
    titles = [claim.stored.plan.content.title if claim.stored.plan else None for claim in claims]
    return [
        title if title and titles.count(title) == 1 else str(claim.path)
        for title, claim in zip(titles, claims, strict=True)
    ]


def _trial(claim: _Claim, name: str) -> Trial:
    rows = claim.rows
    allowances = [(row.attrition.allowance if row.attrition else None) or (0, 0) for row in rows]
    down, up = (sum(shifts) / len(rows) for shifts in zip(*allowances, strict=True))
    values = [value for row in rows if (value := row.effect.estimate.value) is not None]
    trial = combined_trial(name, values, [_error(row) for row in rows])
    return replace(trial, source=claim.source, allowance=(down, up))


def _doubts(claim: _Claim) -> Iterator[str]:
    """Biases too small to decide one trial can still add up to a pooled verdict."""
    if claim.stored.ratio_failed:
        yield "its sample-ratio check failed"
    if any(row.attrition and row.attrition.delta is None for row in claim.rows):
        yield "its claim holds no allowance for its dropout, so analyse it again"


def _warnings(claims: list[_Claim], trials: list[Trial]) -> Iterator[str]:
    for claim, trial in zip(claims, trials, strict=True):
        name, source = quoted(trial.name), claim.source
        if claim.stored.claim.harms_found:
            yield f"{name} found a harm. Read its claim: only one outcome is pooled."
        if source.withheld:
            yield f"The verdict of {name} was withheld: {source.withheld}."
        elif source.doubts:
            yield f"{name} is in doubt: {'; '.join(source.doubts)}."
        if trial.effects > 1:
            yield f"The {trial.effects} arms of {name} are averaged. Choose one with --arm."
        if assumed := next(
            filter(None, (lenient_assumption(r.attrition) for r in claim.rows)), None
        ):
            yield f"The plan of {name} assumes that {assumed}."
    if len({claim.stored.claim.agent_hash for claim in claims}) > 1:
        yield "The plans do not all name the same agent, so the mean is that of no one agent."


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
