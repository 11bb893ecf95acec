"""The primary outcome within subgroups, and across the saturations of a two-stage design."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.trials.analysis.comparison import Comparer
from eba.trials.analysis.effects import Entry
from eba.trials.analysis.notes import Notes
from eba.trials.analysis.outcomes import Measured
from eba.trials.analysis.setup import Setup
from eba.trials.estimation.sample import Codes
from eba.trials.estimation.subgroups import by_subgroup
from eba.trials.estimation.two_stage import two_stage
from eba.trials.privacy import withheld_cells
from eba.trials.tables.categories import BLANK, categories_of

MOST_SUBGROUPS = 20


@dataclass(frozen=True)
class Split:
    """One arm's effects in the subgroups of one column."""

    head: Json
    groups: list[Entry]
    p_of_difference: float | None


def splits_of(primary: Measured, setup: Setup, comparer: Comparer, notes: Notes) -> Iterator[Split]:
    columns = comparer.people.usable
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
            yield _split(primary, column, found.codes, found.labels, arm, comparer)


def _split(
    primary: Measured, column: str, group: Codes, labels: list[str], arm: int, comparer: Comparer
) -> Split:
    sample, people = primary.sample, comparer.people
    sides = [sample.arm == arm, sample.arm == 0]
    seen = ~np.isnan(sample.outcome) & people.available
    codes = [*range(len(labels)), BLANK]
    sizes = np.array(
        [[people.people(side & seen & (group == code)) for code in codes] for side in sides]
    )
    # The whole, less the groups that are shown, must not be a few people either.
    is_hidden = sizes.min(axis=0) < comparer.small_cell
    for _ in codes:
        for size in sizes:
            together = [int(size[is_hidden].sum()), *size[~is_hidden].tolist()]
            is_hidden[~is_hidden] = withheld_cells(together, comparer.small_cell)[1:]
    names = [label for label, hidden in zip(labels, is_hidden, strict=False) if not hidden]
    renumbered = np.full(len(codes), BLANK)
    renumbered[~is_hidden & (np.array(codes) != BLANK)] = range(len(names))
    if len(names) < len(labels):
        # Pooled rather than dropped, so that a harm among them can still be seen.
        renumbered[is_hidden] = len(names)
        names.append("(the others, pooled)")
    group = renumbered[group]

    if people.kind == "micro_randomised":
        effects = [comparer.effects(sample, group == c)[arm - 1][0] for c in range(len(names))]
        p = None
    else:
        found = by_subgroup(sample, group, arm)
        effects, p = found.effects, None if comparer.look else found.p_of_difference
    groups: list[Entry] = []
    unshown = comparer.hidden(sample, arm)
    # Each lost row counts in one group, or the groups' sizes would add up to the rows seen.
    counted_in = np.where(unshown.lost & (group == BLANK), 0, group)
    for code, effect in enumerate(effects):
        # Those who withdrew could have been in any group, and count as lost in each.
        rows = (group == code) | people.withdrawn
        finding, _ = comparer.finding(primary, effect, "subgroup", *(side & rows for side in sides))
        finding.effect = unshown.within(counted_in == code).shown(finding.effect)
        groups.append((finding, {"group": names[code]}))
    head = {"column": column, "arm": people.arms.names[arm], "outcome": primary.outcome.name}
    return Split(head, groups, p)


def spillover_of(primary: Measured, comparer: Comparer) -> Iterator[Entry]:
    saturation, arm = comparer.people.saturation, primary.sample.arm
    if saturation is None or primary.absent:
        return
    found = two_stage(replace(primary.sample, block=comparer.people.block), saturation)
    kinds = {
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
            role = "direct" if what == "direct" else "spillover"
            finding, _ = comparer.finding(primary, effect, role, *sides)
            hidden = comparer.hidden(primary.sample, 1).within(sides[0] | sides[1])
            finding.effect = hidden.shown(finding.effect)
            yield finding, {"what": what, "saturation": level, "outcome": primary.outcome.name}
