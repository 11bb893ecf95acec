"""The participant flow, and the sample-ratio check.

When one count is suppressed, a related count is shown as a range, so that subtraction cannot reveal
it. With one row for each person, that is the number assigned. With follow-ups, the rows assigned
follow from people times visits, so the ranges are the numbers of rows and people analysed.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.trials.analysis.participants import Participants
from eba.trials.analysis.results import ArmFlow, Flow, SampleRatio
from eba.trials.estimation.sample import Codes, Effect, Floats, Mask
from eba.trials.estimation.sample_ratio import sample_ratio
from eba.trials.plans.plan import TrialPlan
from eba.trials.privacy import ShownCount, Span, is_small, shown, shown_sum, span_of
from eba.trials.tables.categories import BLANK, count_groups, first_rows, varies_within

RATIO_FAILS_BELOW = 0.001


def statuses_of(people: Participants, outcome: Floats) -> dict[str, Mask]:
    stayed, is_seen = ~people.withdrawn, ~np.isnan(outcome)
    return {
        "withdrawn": people.withdrawn,
        "unavailable": stayed & ~people.available,
        "missing_outcome": stayed & people.available & ~is_seen,
        "analysed": stayed & people.available & is_seen,
    }


@dataclass(frozen=True)
class SuppressedRows:
    """The rows of some arms, with counts that stay the same whatever a suppressed count is."""

    seen: Mask
    lost: Mask
    """The rows that are in a suppressed count."""
    fewest: int
    most: int
    """The least and the most rows that a reader could take the suppressed counts to hold."""
    cluster: Codes | None

    def within(self, rows: Mask) -> "SuppressedRows":
        """For a part of the rows. `fewest` and `most` stay, as all the lost could be in it."""
        return replace(self, seen=self.seen & rows, lost=self.lost & rows)

    @property
    def rows_seen(self) -> Span:
        due = int((self.seen | self.lost).sum())
        return max(due - self.most, min(due, 1)), due - self.fewest

    def groups_seen(self, groups: Codes) -> Span:
        """A person or cluster with few rows may have lost them all."""
        sizes = np.bincount(groups[(self.seen | self.lost) & (groups != BLANK)])
        sizes = np.sort(sizes[sizes > 0])
        return len(sizes) - int((sizes[:-1].cumsum() <= self.most).sum()), len(sizes)

    def least(self, measure: Measure) -> Measure:
        """With the least n and clusters that the suppressed counts allow."""
        if isinstance(measure, NotMeasured) or not self.most:
            return measure
        n, clusters = max(measure.n + int(self.lost.sum()) - self.most, 1), measure.clusters
        if clusters and self.cluster is not None:
            clusters += self.groups_seen(self.cluster)[0] - count_groups(self.cluster[self.seen])
            clusters = min(max(clusters, 1), n)
        return replace(measure, n=n, clusters=clusters)

    def shown(self, effect: Effect) -> Effect:
        return replace(effect, measure=self.least(effect.measure))


def suppressed_rows(
    people: Participants, outcome: Floats, arms: Iterable[int], small_cell: int
) -> SuppressedRows:
    """With one row for each person nothing is marked: the total is shown as a range instead."""
    *losses, seen = statuses_of(people, outcome).values()
    sides = [people.arms.codes == code for code in arms]
    lost, counts = np.zeros(len(outcome), bool), 0
    if people.person is not None:
        for rows in (side & loss for side in sides for loss in losses):
            if is_small(int(rows.sum()), small_cell):
                lost, counts = lost | rows, counts + 1
    seen = seen & np.logical_or.reduce(sides)
    return SuppressedRows(seen, lost, counts, counts * (small_cell - 1), people.cluster)


def flow_of(people: Participants, outcome: Floats, small_cell: int) -> Flow:
    statuses, codes = statuses_of(people, outcome), range(len(people.arms.names))
    arms, sizes, left_out = [], [], people.left_out
    in_file = [span_of(count, small_cell) for count in left_out]
    for code, name in enumerate(people.arms.names):
        suppressed = suppressed_rows(people, outcome, [code], small_cell)
        counts, present = _rows_of(people, statuses, code, suppressed, small_cell)
        in_file += present
        sizes.append(_people_seen(people, suppressed, small_cell))
        arms.append(
            ArmFlow(
                arm=name,
                **counts,
                clusters=_clusters_seen(people, suppressed, small_cell),
                people=None if people.person is None else shown_sum(sizes[-1:]),
            )
        )
    in_all = None
    if people.person is not None:
        suppressed = suppressed_rows(people, outcome, codes, small_cell)
        total = people.count_people(suppressed.seen)
        # Those who cross over are in several arms.
        if total < sum(
            people.count_people(suppressed.seen & (people.arms.codes == c)) for c in codes
        ):
            sizes = [_people_seen(people, suppressed, small_cell)]
        in_all = shown_sum(sizes)
    return Flow(
        rows=shown_sum(in_file),
        filtered_out=shown(left_out.filtered_out, small_cell),
        not_consenting=shown(left_out.not_consenting, small_cell),
        no_arm=shown(left_out.no_arm, small_cell),
        several_variants=shown(left_out.several_variants, small_cell),
        people=in_all,
        arms=arms,
    )


def _clusters_seen(
    people: Participants, suppressed: SuppressedRows, small_cell: int
) -> ShownCount | None:
    if people.cluster is None:
        return None
    if people.count_people(suppressed.seen) < small_cell:
        # So few people may each be a cluster.
        return shown(count_groups(people.cluster[suppressed.seen]), small_cell)
    return shown_sum([suppressed.groups_seen(people.cluster)])


def _people_seen(people: Participants, suppressed: SuppressedRows, small_cell: int) -> Span:
    size = people.count_people(suppressed.seen)
    if people.person is None or size < small_cell:
        return span_of(size, small_cell)
    return suppressed.groups_seen(people.person)


def _rows_of(
    people: Participants,
    statuses: dict[str, Mask],
    code: int,
    suppressed: SuppressedRows,
    small_cell: int,
) -> tuple[dict[str, ShownCount], list[Span]]:
    """One arm's counts, and what it adds to the rows in the file."""
    rows, size = people.arms.codes == code, people.count_people(suppressed.seen)
    spans = {
        status: span_of(int((rows & has).sum()), small_cell) for status, has in statuses.items()
    }
    if people.person is not None and size >= small_cell:
        assigned, spans["analysed"] = [span_of(int(rows.sum()), small_cell)], suppressed.rows_seen
        most = int((rows & (people.has_row | suppressed.lost)).sum())
        present = [(most - (suppressed.most if people.missed else 0), most)]
    else:
        if people.person is not None and size:
            # Their rows, divided by the number of visits, would reveal how few people they are.
            spans["analysed"] = 1, (small_cell - 1) * int(np.bincount(people.person).max())
        assigned = list(spans.values())
        losses = (
            rows & has & people.has_row for status, has in statuses.items() if status != "analysed"
        )
        present = [spans["analysed"], *(span_of(int(each.sum()), small_cell) for each in losses)]
    counts = {status: shown_sum([span]) for status, span in spans.items()}
    return {"assigned": shown_sum(assigned), **counts}, present


def shown_ratio(
    ratio: SampleRatio | NotMeasured, flow: Flow, people: Participants
) -> SampleRatio | NotMeasured:
    """Drops a p-value that would reveal a suppressed arm size. One over clusters is safe."""
    is_masked = any(isinstance(n, str) for arm in flow.arms for n in (arm.assigned, arm.analysed))
    if isinstance(ratio, SampleRatio) and is_masked and people.kind != "cluster":
        return SampleRatio(p=None, failed=ratio.failed)
    return ratio


def ratio_check(people: Participants, plan: TrialPlan | None) -> SampleRatio | NotMeasured:
    """Counts what was randomised: people, clusters or available decision points."""
    arm, shares, rows = people.arms.codes, people.arms.shares, people.available
    unit = people.unit if people.kind == "cluster" else people.person
    if people.kind == "micro_randomised":
        rows = rows & ~people.withdrawn
    elif unit is not None:
        if people.period and varies_within(unit, arm).any():
            return NotMeasured("the arms change from period to period")
        rows = (first_rows(unit) == np.arange(len(arm))) & (unit != BLANK)
    if people.period and plan and not (plan.design.probability or plan.arms[0].probability):
        return NotMeasured("the plan gives no shares, and they may differ by period")
    if not rows.any():
        return NotMeasured("nobody was assigned")
    chance = people.saturation if plan and people.kind == "two_stage" else people.probability
    if chance is not None:
        # Unequal chances vary less than their mean would, so the test errs towards passing.
        acting = float(np.nanmean(chance[rows]))
        others = np.array(shares[1:] if shares else [1.0] * (len(people.arms.names) - 1))
        shares = [1 - acting, *(acting * others / others.sum())]
    if shares is None:
        cause = "the arms' planned shares are not known: give --expected-share, or a plan"
        return NotMeasured(cause)

    p = sample_ratio(np.bincount(arm[rows], minlength=len(shares)), shares)
    return SampleRatio(p=p, failed=p < RATIO_FAILS_BELOW)
