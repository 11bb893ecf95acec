"""The primary outcome within subgroups, and across the saturations of a two-stage design."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from eba.files.decoding import quoted
from eba.trials.analysis.effects import ArmComparison
from eba.trials.analysis.outcomes import MeasuredOutcome
from eba.trials.analysis.results import (
    SpilloverKind,
    SpilloverLabel,
    SubgroupEffect,
    SubgroupEffects,
)
from eba.trials.analysis.setup import Notes, Setup
from eba.trials.analysis.verdicts import ComparisonRole, Finding, holm
from eba.trials.estimation.sample import Codes, Effect
from eba.trials.estimation.subgroups import by_subgroup
from eba.trials.estimation.two_stage import two_stage
from eba.trials.privacy import withheld_cells
from eba.trials.tables.categories import BLANK, categories_of

MOST_SUBGROUPS = 20


@dataclass(frozen=True)
class Split:
    """One arm's findings in the subgroups of one column, before they are adjusted."""

    column: str
    arm: str
    outcome: str
    groups: dict[Finding, str]
    """Each with its subgroup's name."""
    p_of_difference: float | None


def subgroup_effects(splits: list[Split]) -> list[SubgroupEffects]:
    adjusted = holm([split.p_of_difference for split in splits])
    return [
        SubgroupEffects(
            column=split.column,
            arm=split.arm,
            outcome=split.outcome,
            adjusted_p_of_difference=None if split.p_of_difference is None else p,
            groups=[
                SubgroupEffect(group=name, **dict(finding.judgement()))
                for finding, name in split.groups.items()
            ],
        )
        for split, p in zip(splits, adjusted, strict=True)
    ]


def splits_of(
    primary: MeasuredOutcome, setup: Setup, comparison: ArmComparison, notes: Notes
) -> Iterator[Split]:
    columns = comparison.people.usable
    for column in setup.subgroups:
        if column not in columns or primary.absent:
            continue
        text = columns.text(column)
        if column == setup.design.id or text.n_unique() > MOST_SUBGROUPS:
            notes.depart(
                f"The subgroups of {quoted(column)} are not analysed: it holds ids, or more than "
                f"{MOST_SUBGROUPS} values.",
                primary=False,
            )
            continue
        columns.check_labels(column)
        found = categories_of(text, are_groups=True)
        if not found.labels:
            notes.depart(
                f"The subgroups of {quoted(column)} are not analysed: it is blank.", primary=False
            )
            continue
        for arm in range(1, primary.sample.arms):
            yield _split(primary, column, found.codes, found.labels, arm, comparison)


def _split(
    primary: MeasuredOutcome,
    column: str,
    group: Codes,
    labels: list[str],
    arm: int,
    comparison: ArmComparison,
) -> Split:
    sample, people = primary.sample, comparison.people
    sides = [sample.arm == arm, sample.arm == 0]
    seen = ~np.isnan(sample.outcome) & people.available
    codes = [*range(len(labels)), BLANK]
    sizes = np.array(
        [[people.count_people(side & seen & (group == code)) for code in codes] for side in sides]
    )
    # Subtracting the shown groups from the total must not leave a small count either.
    is_hidden = sizes.min(axis=0) < comparison.small_cell
    for _ in codes:
        for size in sizes:
            together = [int(size[is_hidden].sum()), *size[~is_hidden].tolist()]
            is_hidden[~is_hidden] = withheld_cells(together, comparison.small_cell)[1:]
    names = [label for label, hidden in zip(labels, is_hidden, strict=False) if not hidden]
    renumbered = np.full(len(codes), BLANK)
    renumbered[~is_hidden & (np.array(codes) != BLANK)] = range(len(names))
    if len(names) < len(labels):
        # Pooled rather than dropped, so that a harm among them can still be seen.
        renumbered[is_hidden] = len(names)
        names.append("(the others, pooled)")
    group = renumbered[group]

    if people.kind == "micro_randomised":
        effects = [comparison.effects(sample, group == c)[arm - 1][0] for c in range(len(names))]
        p = None
    else:
        found = by_subgroup(sample, group, arm)
        effects, p = found.effects, None if comparison.look else found.p_of_difference
    groups = {}
    suppressed = comparison.suppressed_rows(sample, arm)
    # Each lost row counts in one group, or the groups' sizes would add up to the rows seen.
    counted_in = np.where(suppressed.lost & (group == BLANK), 0, group)
    for code, effect in enumerate(effects):
        # Those who withdrew could have been in any group, and count as lost in each.
        rows = (group == code) | people.withdrawn
        finding, _ = comparison.finding(
            primary, effect, "subgroup", *(side & rows for side in sides)
        )
        finding.effect = suppressed.within(counted_in == code).shown(finding.effect)
        groups[finding] = names[code]
    return Split(column, people.arms.names[arm], primary.outcome.name, groups, p)


def spillover_of(
    primary: MeasuredOutcome, comparison: ArmComparison
) -> Iterator[tuple[Finding, SpilloverLabel]]:
    saturation, arm = comparison.people.saturation, primary.sample.arm
    if saturation is None or primary.absent:
        return
    found = two_stage(replace(primary.sample, block=comparison.people.block), saturation)
    kinds: dict[SpilloverKind, dict[float, Effect]] = {
        "direct": found.direct_by_saturation,
        "spillover": found.spillover,
        "total": found.total,
    }
    for what, effects in kinds.items():
        for level, effect in effects.items():
            is_at = saturation == level
            sides = (is_at & (arm == 1), is_at & (arm == 0))
            if what != "direct":
                lowest = (saturation == saturation.min()) & (arm == 0)
                sides = (sides[what == "spillover"], lowest)
            role: ComparisonRole = "direct" if what == "direct" else "spillover"
            finding, _ = comparison.finding(primary, effect, role, *sides)
            hidden = comparison.suppressed_rows(primary.sample, 1).within(sides[0] | sides[1])
            finding.effect = hidden.shown(finding.effect)
            yield finding, SpilloverLabel(what=what, saturation=level, outcome=primary.outcome.name)
