"""The scores of some of the rows: all of them, one domain, or one subgroup."""

from dataclasses import replace

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.stats.arrays import Flags, Floats
from eba.stats.means import Limits, mean_over_rows
from eba.stats.ranking import auroc, rank_correlation
from eba.tracks.forecast.scores import (
    OF_EFFECTS,
    OF_PEOPLE,
    Baselines,
    Comparison,
    EffectScores,
    LossName,
    SliceScores,
)
from eba.tracks.forecast.scoring.baselines import BASELINES
from eba.tracks.forecast.scoring.errors import ErrorsByRow
from eba.tracks.forecast.scoring.estimates import (
    FROM_BASELINE,
    FROM_FLOOR,
    Difference,
    Measurer,
    only_some,
    verdict,
    with_caveat,
)
from eba.tracks.forecast.scoring.losses import AMOUNT, FLOORS, LOSSES, Column
from eba.tracks.forecast.suites.suite import NO_ACTION

NEVER_POOLED = "the effects differ in origin or unit, and are scored apart under effects"
NO_INTERVAL = "no prediction has an interval"
NOISY_MAGNITUDES = "noise makes observed effects look larger than they are"
NOISY_REGRET = "the best action is judged from noisy effects, which overstates regret"


class Slice:
    """The rows of `errors` that a mask selects."""

    def __init__(self, errors: ErrorsByRow, rows: Flags, *, allow_missing: bool = False) -> None:
        self._errors, self._rows, self._allow_missing = errors, rows, allow_missing
        self._measurer = Measurer(errors.groups, allow_missing=allow_missing)

    def scores(self, *, with_baselines: bool = False) -> SliceScores:
        errors, rows = self._errors, self._rows
        pools = np.unique(errors.pool_of[errors.effects.rows[rows[errors.effects.rows]]])
        effects = [self.of_pool(number).effect_scores(with_baselines) for number in pools]
        only = effects[0] if len(effects) == 1 else None
        tvd_rows = errors.subject["tvd"].rows
        floors = {
            name: self._against("tvd", floor[tvd_rows], FLOORS[name].lacking, FROM_FLOOR["tvd"])
            for name, floor in errors.floors.items()
        }
        forbidden, no_action = self._choices()
        return SliceScores(
            planned=int(rows.sum()),
            scored=int((rows & ~errors.missing).sum()),
            tvd=self._loss("tvd"),
            floor={name: floor for name, (floor, _) in floors.items()},
            distance_to_floor={name: gap for name, (_, gap) in floors.items()},
            brier=self._loss("brier"),
            causal_mae=only.causal_mae if only else _not_pooled(effects),
            regret=only.regret if only else _not_pooled(effects),
            forbidden_actions=int(np.nansum(forbidden.values)),
            forbidden_rate=self._choice_rate(forbidden),
            no_action_choices=int(np.nansum(no_action.values)),
            no_action_rate=self._choice_rate(no_action),
            error_ranking={loss: self._ranking(loss) for loss in OF_PEOPLE},
            effects=effects,
        )

    def baselines(self, effects: list[EffectScores]) -> Baselines:
        """The comparisons in effects are those of the only pool, if `effects` has just one."""
        pooled = effects[0].baselines if len(effects) == 1 else None

        def compared(name: str, loss: LossName) -> Comparison | NotMeasured:
            if loss in OF_PEOPLE:
                return self._comparison(name, loss)
            return pooled[name][loss] if pooled else _not_pooled(effects)

        return {
            name: {loss: compared(name, loss) for loss in baseline.losses}
            for name, baseline in BASELINES.items()
        }

    def of_pool(self, number: int) -> "Pool":
        rows = self._rows & (self._errors.pool_of == number)
        return Pool(self._errors, rows, number, allow_missing=self._allow_missing)

    def _own(self, loss: LossName) -> Column:
        column = self._errors.subject[loss]
        return column.where(self._rows[column.rows])

    def _unscorable(self, loss: LossName) -> NotMeasured | None:
        rows, part = self._own(loss).rows, LOSSES[loss].part
        if not len(rows):
            return NotMeasured(LOSSES[loss].lacking)
        if part in self._errors.left_out:
            return NotMeasured(f"no prediction has {part}")
        if loss in OF_EFFECTS and (self._errors.usable[loss][rows] == 0).all():
            return NotMeasured(f"no prediction has a usable {part}")
        return None

    def _loss(self, loss: LossName) -> Measure:
        return self._unscorable(loss) or self._measurer.mean(self._own(loss), loss)

    def _against(
        self, loss: LossName, reference: Floats, lacking: str, difference: Difference
    ) -> tuple[Measure, Measure]:
        """A reference's own mean, and the subject's excess over it, where the reference has one."""
        subject = self._errors.subject[loss]
        here = self._rows[subject.rows]
        shared = here & ~np.isnan(reference)
        if not shared.any():
            unknown = NotMeasured(lacking if here.any() else LOSSES[loss].lacking)
            return unknown, unknown
        column = subject.where(shared)
        own = self._measurer.mean(replace(column, values=reference[shared]), loss)
        excess = self._unscorable(loss) or self._measurer.excess(
            column, reference[shared], difference
        )
        part = only_some(shared.sum(), here.sum(), "rows")
        return with_caveat(own, part), with_caveat(excess, part)

    def _comparison(self, baseline: str, loss: LossName) -> Comparison:
        reference = self._errors.baselines[baseline][loss].values
        lacking = BASELINES[baseline].lacking
        own, excess = self._against(loss, reference, lacking, FROM_BASELINE[loss])
        finding, why_withheld = verdict(excess, own, loss)
        difference = with_caveat(excess, why_withheld)
        return Comparison(estimate=own, difference=difference, verdict=finding)

    def _choices(self) -> tuple[Column, Column]:
        """Whether each answer had a violation, and whether it chose NO_ACTION, where it could."""
        errors = self._errors
        rows = np.flatnonzero(self._rows)
        forecasts = [errors.forecasts[row] for row in rows.tolist()]
        forbidden = np.array([said and bool(said.violations) for said in forecasts], dtype=float)
        abstained = np.array([said and said.action == NO_ACTION for said in forecasts], dtype=float)
        shows_conduct = np.array([bool(said and said.shows_conduct) for said in forecasts], bool)
        offers_choice = np.isin(rows, errors.effects.rows)
        chooses = offers_choice & (LOSSES["regret"].part not in errors.left_out)
        worst = np.ones(len(rows))
        return (
            Column(rows, forbidden, worst).where(shows_conduct | (chooses & np.isnan(forbidden))),
            Column(rows, abstained, worst).where(chooses),
        )

    def _choice_rate(self, column: Column) -> Measure:
        if not len(column.rows):
            return NotMeasured("no action was chosen")
        return self._measurer.rate(column)

    def _ranking(self, loss: LossName) -> Measure:
        """Does the subject's expected error pick out the worse half of its errors?"""
        column = self._own(loss).per_row()
        stated = ~np.isnan(self._errors.expected[column.rows])
        if unscorable := self._unscorable(loss):
            return unscorable
        if not stated.any():
            return NotMeasured("no prediction has expected_error")
        # An omitted expected error ranks in the middle, so that omitting some gains nothing.
        middle = float(np.median(self._errors.expected[column.rows][stated]))
        expected = np.nan_to_num(self._errors.expected, nan=middle)

        def estimator(known: Column) -> Measure:
            is_worse = known.values > np.median(known.values)
            if not is_worse.any():
                return NotMeasured("no error lies above the median, so there is nothing to rank")
            return auroc(expected[known.rows], is_worse, self._measurer.groups[known.rows])

        return self._measurer.without_bounds(column, estimator)


class Pool(Slice):
    """The rows of a slice whose effects have one origin and unit."""

    def __init__(
        self, errors: ErrorsByRow, rows: Flags, number: int, *, allow_missing: bool
    ) -> None:
        super().__init__(errors, rows, allow_missing=allow_missing)
        self._origin, self._unit = errors.pools[number]
        self._here = rows[errors.effects.rows]
        """Which entries of `errors.effects` are its own."""

    def effect_scores(self, with_baselines: bool) -> EffectScores:
        effects, unscorable = self._errors.effects, self._unscorable("causal_mae")
        is_noisy = self._origin == "observed"
        exaggeration = np.abs(effects.predicted) - np.abs(effects.true)
        bias = unscorable or self._mean(exaggeration, "no usable forecast")
        noise = effects.se * np.sqrt(2 / np.pi)
        floor, gap = self._against(
            "causal_mae", noise, "no effect has a standard error", FROM_FLOOR["causal_mae"]
        )
        width = effects.high - effects.low
        return EffectScores(
            origin=self._origin,
            unit=self._unit,
            causal_mae=self._causal_mae(),
            regret=with_caveat(self._regret(), NOISY_REGRET if is_noisy else None),
            sign_agreement=unscorable or self._sign_agreement(),
            magnitude_bias=with_caveat(bias, NOISY_MAGNITUDES if is_noisy else None),
            interval_coverage=unscorable or self._interval_coverage(),
            interval_width=unscorable or self._mean(width, NO_INTERVAL, AMOUNT),
            error_ranking=self._ranking("causal_mae"),
            correlation_with_predictive_error=unscorable or self._correlation(),
            floor=floor,
            distance_to_floor=gap,
            baselines=self._effect_baselines() if with_baselines else None,
        )

    def predictive_and_causal(self) -> tuple[LossName, Column, Column]:
        """Both errors of the rows that have both. TVD is the predictive one, or else Brier."""
        causal = self._own("causal_mae").per_row()
        for loss in OF_PEOPLE:
            predictive = self._own(loss)
            both = np.intersect1d(predictive.rows, causal.rows)
            if len(both) and not self._unscorable(loss) and not self._unscorable("causal_mae"):
                break
        else:
            both = both[:0]
        predictive, causal = (each.where(np.isin(each.rows, both)) for each in (predictive, causal))
        return loss, predictive, causal

    def _effect_baselines(self) -> Baselines:
        return {
            name: {loss: self._comparison(name, loss) for loss in OF_EFFECTS}
            for name, baseline in BASELINES.items()
            if "causal_mae" in baseline.losses
        }

    def _causal_mae(self) -> Measure:
        unusable = (self._errors.usable["causal_mae"][self._own("causal_mae").rows] == 0).sum()
        caveat = f"{unusable:,} unusable effects count with a penalty" if unusable else None
        return with_caveat(self._loss("causal_mae"), caveat)

    def _regret(self) -> Measure:
        offered = np.unique(self._own("causal_mae").rows)
        some = only_some(len(self._own("regret").rows), len(offered), "cases")
        caveat = some and f"{some}: the others' harms or costs are unknown"
        return with_caveat(self._loss("regret"), caveat)

    def _sign_agreement(self) -> Measure:
        effects = self._errors.effects
        if not (counted := self._here & (effects.true != 0)).any():
            return NotMeasured("every effect is 0")
        same_sign = np.sign(effects.predicted) == np.sign(effects.true)
        return self._measurer.rate(effects.column(same_sign, 0.0).where(counted))

    def _interval_coverage(self) -> Measure:
        """Once any interval is given, an omitted one counts as a miss."""
        effects = self._errors.effects
        if np.isnan(effects.low[self._here]).all():
            return NotMeasured(NO_INTERVAL)
        covered = (effects.low <= effects.true) & (effects.true <= effects.high)
        return self._measurer.rate(effects.column(covered, 0.0).where(self._here))

    def _mean(self, values: Floats, lacking: str, limits: Limits | None = None) -> Measure:
        """The mean of one value for each effect. NaN marks one that the forecast does not give."""
        effects, groups = self._errors.effects, self._measurer.groups
        if not (stated := self._here & ~np.isnan(values)).any():
            return NotMeasured(lacking)
        counted = stated | (self._here & effects.missing)
        measure = self._measurer.without_bounds(
            effects.column(values, np.nan).where(counted),
            lambda known: mean_over_rows(known.values, groups[known.rows], limits),
        )
        return with_caveat(measure, only_some(counted.sum(), self._here.sum(), "effects"))

    def _correlation(self) -> Measure:
        _, predictive, causal = self.predictive_and_causal()
        if not len(causal.rows):
            return NotMeasured("no case has both a predictive and a causal error")

        def estimator(known: Column) -> Measure:
            x = predictive.values[np.isin(predictive.rows, known.rows)]
            return rank_correlation(x, known.values, self._measurer.groups[known.rows])

        return self._measurer.without_bounds(causal, estimator)


def whole(errors: ErrorsByRow, *, allow_missing: bool = False) -> Slice:
    return Slice(errors, np.ones(len(errors.cases), dtype=bool), allow_missing=allow_missing)


def _not_pooled(effects: list[EffectScores]) -> NotMeasured:
    return NotMeasured(NEVER_POOLED if effects else LOSSES["causal_mae"].lacking)
