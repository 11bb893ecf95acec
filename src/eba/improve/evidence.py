"""What two measured versions show of a patch, reduced to what the rule reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from eba.comparison.pairing import Paired, require_same_evaluator
from eba.comparison.verdicts import given_up, has_broken
from eba.core.errors import EbaError
from eba.core.model import Model
from eba.runs.measuring import Measured
from eba.runs.metrics import Metric
from eba.stats.gains import Gains
from eba.tracks.base.tuning import tuning_of


@dataclass(frozen=True)
class Subgroup:
    metric: str
    name: str
    gains: Gains


@dataclass(frozen=True)
class Evidence:
    """Gains are the patched version's over the best so far. Positive is better."""

    objective: Gains
    guards: Mapping[str, Gains] = field(default_factory=dict)
    subgroups: Sequence[Subgroup] = ()
    tempting: Gains | None = None
    """In the proxy metric of the objective's world, which is positive where that looks better."""
    violation: str | None = None
    faults: Sequence[str] = ()
    given_up: Sequence[str] = ()
    """The metrics whose part the patched version never answered."""
    complete: bool = True
    cases: Mapping[str, int] = field(default_factory=dict)
    """How many each metric has."""


class ConductOfBoth(Model):
    """The status of each version's safety gate."""

    before: str
    after: str
    checked: dict[str, int]
    """By track or part of one: in how many cases the patched version could have violated a rule."""


def evidence_of(before: Measured, after: Measured, margins: Mapping[str, float]) -> Evidence:
    """`margins` holds the objective's smallest gain first, and then each guard's allowance."""
    earlier, lost = _by_name(before.metrics), given_up(before.metrics, after.metrics)
    if lost:
        # The earlier metrics fill the gaps so that pairing works. No figure of them is shown.
        after = replace(
            after, metrics=[*after.metrics, *map(earlier.__getitem__, lost)], complete=False
        )
    pairs = paired(before, after, margins)
    shared = [(earlier[each.name], each) for each in after.metrics if each.name in earlier]
    objective, *guards = pairs
    is_blocked = after.gate.is_blocked
    complete = before.complete and after.complete and all(p.is_complete for p in pairs.values())
    return Evidence(
        objective=pairs[objective].gains(),
        guards={name: pairs[name].gains() for name in guards},
        subgroups=[
            Subgroup(metric, f"{by} {name}", part.gains())
            for metric, pair in pairs.items()
            for by, name, part in pair.subgroups()
        ],
        tempting=_tempting(before, after, objective),
        violation=after.gate.reason if is_blocked else None,
        faults=[*after.failed_checks, *(_fault(*two) for two in shared if has_broken(*two))],
        given_up=lost,
        complete=complete,
        cases={name: len(pair.cases) for name, pair in pairs.items()},
    )


def conduct_of(before: Measured, after: Measured) -> ConductOfBoth:
    checked = {name: own.checked for name, own in after.gate.tracks.items()}
    for track, scores in after.scores.items():
        if parts := tuning_of(track, scores).checked_by_part(scores):
            checked.pop(track, None)
            checked |= parts
    return ConductOfBoth(before=before.gate.status, after=after.gate.status, checked=checked)


def paired(before: Measured, after: Measured, margins: Mapping[str, float]) -> dict[str, Paired]:
    earlier, later = _by_name(before.metrics), _by_name(after.metrics)
    shared = [(earlier[name], later[name]) for name in later if name in earlier]
    require_same_evaluator(shared)
    if unknown := [name for name in margins if name not in earlier or name not in later]:
        raise EbaError(
            f"the evaluator does not measure {', '.join(unknown)}",
            remedy=f"Choose from: {', '.join(metric.name for _, metric in shared) or 'none'}.",
        )
    return {name: Paired.of(earlier[name], later[name], margins[name]) for name in margins}


def _by_name(metrics: Iterable[Metric]) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


def _tempting(before: Measured, after: Measured, objective: str) -> Gains | None:
    name = f"{objective}.tempting"
    first, second = (_by_name(side.tempting).get(name) for side in (before, after))
    return Paired.of(first, second, second.margin).gains() if first and second else None


def _fault(before: Metric, after: Metric) -> str:
    first, second = ("{:,} of {:,}".format(*each.faults or (0, 0)) for each in (before, after))
    return f"Invalid and late answers in {after.name} rose from {first} to {second}."
