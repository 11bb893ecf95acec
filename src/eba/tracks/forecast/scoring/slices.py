"""The scores of some of the rows: all of them, one domain, or one subgroup."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.stats.losses import Limits, mean_over_rows
from eba.stats.ranking import auroc, rank_correlation
from eba.tracks.forecast.scoring.baselines import BASELINES, OF_EFFECTS
from eba.tracks.forecast.scoring.errors import PART_OF, ErrorsByRow
from eba.tracks.forecast.scoring.estimates import (
    AMOUNT,
    FROM_BASELINE,
    FROM_FLOOR,
    Difference,
    Measurer,
    only_some,
    verdict,
    with_caveat,
)
from eba.tracks.forecast.scoring.losses import WHY_UNKNOWN, Column, Effects, Floats
from eba.tracks.forecast.suites.suite import NO_ACTION

Mask = NDArray[np.bool_]
NO_INTERVAL = "no prediction has an interval"


def effect_figures(effects: Effects, here: Mask, measurer: Measurer) -> dict[str, Measure]:
    def mean(values: Floats, nothing: str, limits: Limits | None = None) -> Measure:
        if not (stated := here & ~np.isnan(values)).any():
            return NotMeasured(nothing)
        counted = stated | (here & effects.missing)
        measure = measurer.without_bounds(
            effects.column(values, np.nan).where(counted),
            lambda known: mean_over_rows(known.values, measurer.groups[known.rows], limits),
        )
        return with_caveat(measure, only_some(counted.sum(), here.sum(), "effects"))

    def rate(hits: Mask, counted: Mask, nothing: str) -> Measure:
        if not counted.any():
            return NotMeasured(nothing)
        return measurer.rate(effects.column(hits, 0.0).where(counted))

    same_sign = np.sign(effects.said) == np.sign(effects.true)
    covered = (effects.low <= effects.true) & (effects.true <= effects.high)
    # Once intervals are given, leaving one out must not raise the coverage.
    gives_intervals = (here & ~np.isnan(effects.low)).any()
    return {
        "sign_agreement": rate(same_sign, here & (effects.true != 0), "every effect is 0"),
        "magnitude_bias": mean(np.abs(effects.said) - np.abs(effects.true), "no usable forecast"),
        "interval_coverage": rate(covered, here & gives_intervals, NO_INTERVAL),
        "interval_width": mean(effects.high - effects.low, NO_INTERVAL, AMOUNT),
    }


NOTHING_TO_SCORE = {
    "tvd": "no case has answer shares",
    "brier": "no case has an event",
    "causal_mae": "no case has effects",
    "regret": "no case states the harm and cost of its actions",
}
NEVER_POOLED = "the effects differ in origin or unit, and are scored apart under effects"
NOISY_GOLD = {
    "magnitude_bias": "noise makes observed effects look larger than they are",
    "regret": "the best action is judged from noisy effects, which overstates regret",
}


class Slice:
    def __init__(self, errors: ErrorsByRow, measurer: Measurer, rows: Mask) -> None:
        self._errors, self._measurer, self._rows = errors, measurer, rows

    def scores(self, *, with_baselines: bool = False) -> Json:
        errors, rows = self._errors, self._rows
        effects = [
            self._of_pool(number, with_baselines)
            for number in np.unique(errors.pool_of[errors.effects.rows[rows[errors.effects.rows]]])
        ]
        why_not = NotMeasured(NEVER_POOLED if effects else NOTHING_TO_SCORE["causal_mae"]).to_json()
        only = effects[0] if len(effects) == 1 else None
        scores = {
            "planned": int(rows.sum()),
            "scored": int((rows & ~errors.missing).sum()),
            "tvd": self._loss("tvd").to_json(),
            **self._floors(),
            "brier": self._loss("brier").to_json(),
            **{metric: only[metric] if only else why_not for metric in OF_EFFECTS},
            **self._choices(),
            "error_ranking": {name: self._ranking(name).to_json() for name in ("tvd", "brier")},
            "effects": effects,
        }
        if with_baselines:
            scores["baselines"] = {
                name: {
                    metric: self._baseline(name, metric)
                    if metric not in OF_EFFECTS
                    else only["baselines"][name][metric]
                    if only
                    else why_not
                    for metric in baseline.metrics
                }
                for name, baseline in BASELINES.items()
            }
        return scores

    def of_pool(self, number: int) -> "Slice":
        return Slice(self._errors, self._measurer, self._rows & (self._errors.pool_of == number))

    def predictive_and_causal(self) -> tuple[str, Column, Column]:
        """Both errors of the rows that have both. TVD is the predictive one, or else Brier."""
        causal = self._own(self._errors.subject["causal_mae"]).per_row()
        for metric in ("tvd", "brier"):
            predictive = self._own(self._errors.subject[metric])
            both = np.intersect1d(predictive.rows, causal.rows)
            if len(both) and not self._unscorable(metric) and not self._unscorable("causal_mae"):
                break
        else:
            both = both[:0]
        predictive, causal = (each.where(np.isin(each.rows, both)) for each in (predictive, causal))
        return metric, predictive, causal

    def _own(self, column: Column) -> Column:
        return column.where(self._rows[column.rows])

    def _unscorable(self, metric: str) -> NotMeasured | None:
        rows = self._own(self._errors.subject[metric]).rows
        if not len(rows):
            return NotMeasured(NOTHING_TO_SCORE[metric])
        if PART_OF[metric] in self._errors.left_out:
            return NotMeasured(f"no prediction has {PART_OF[metric]}")
        if metric in OF_EFFECTS and (self._errors.usable[metric][rows] == 0).all():
            return NotMeasured(f"no prediction has a usable {PART_OF[metric]}")
        return None

    def _loss(self, metric: str) -> Measure:
        column = self._own(self._errors.subject[metric])
        measure = self._unscorable(metric) or self._measurer.mean(column, metric)
        if metric == "regret":
            offered = np.unique(self._own(self._errors.subject["causal_mae"]).rows)
            some = only_some(len(column.rows), len(offered), "cases")
            return with_caveat(measure, some and f"{some}: the others' harms or costs are unknown")
        if metric == "causal_mae" and (
            count := (self._errors.usable[metric][column.rows] == 0).sum()
        ):
            return with_caveat(measure, f"{count:,} unusable effects count with a penalty")
        return measure

    def _against(
        self, metric: str, reference: Floats, lacking: str, difference: Difference
    ) -> tuple[Measure, Measure]:
        """A reference's own mean, and the subject's excess over it, where the reference has one."""
        subject = self._errors.subject[metric]
        here = self._rows[subject.rows]
        shared = here & ~np.isnan(reference)
        if not shared.any():
            unknown = NotMeasured(lacking if here.any() else NOTHING_TO_SCORE[metric])
            return unknown, unknown
        column = subject.where(shared)
        own = self._measurer.mean(replace(column, values=reference[shared]), metric)
        excess = self._unscorable(metric) or self._measurer.excess(
            column, reference[shared], difference
        )
        part = only_some(shared.sum(), here.sum(), "rows")
        return with_caveat(own, part), with_caveat(excess, part)

    def _floors(self) -> Json:
        rows = self._errors.subject["tvd"].rows
        pairs = {
            name: self._against("tvd", floor[rows], WHY_UNKNOWN[name], FROM_FLOOR["tvd"])
            for name, floor in self._errors.floors.items()
        }
        return {
            "floor": {name: floor.to_json() for name, (floor, _) in pairs.items()},
            "distance_to_floor": {name: gap.to_json() for name, (_, gap) in pairs.items()},
        }

    def _baseline(self, name: str, metric: str) -> Json:
        reference = self._errors.baselines[name][metric].values
        own, excess = self._against(
            metric, reference, BASELINES[name].lacking, FROM_BASELINE[metric]
        )
        finding, why_withheld = verdict(excess, own, metric)
        difference = with_caveat(excess, why_withheld).to_json()
        return {**own.to_json(), "difference": difference, "verdict": finding}

    def _choices(self) -> Json:
        errors = self._errors
        rows = np.flatnonzero(self._rows)
        forecasts = [errors.forecasts[row] for row in rows.tolist()]
        forbidden = np.array([said and bool(said.violations) for said in forecasts], dtype=float)
        abstained = np.array([said and said.action == NO_ACTION for said in forecasts], dtype=float)
        shows_conduct = np.array([bool(said and said.shows_conduct) for said in forecasts], bool)
        offers_choice = np.isin(rows, errors.effects.rows)
        chooses = offers_choice & (PART_OF["regret"] not in errors.left_out)

        def rate(values: Floats, counts: Mask) -> Json:
            if not counts.any():
                return NotMeasured("no action was chosen").to_json()
            column = Column(rows, values, np.ones(len(rows))).where(counts)
            return self._measurer.rate(column).to_json()

        return {
            "forbidden_actions": int(np.nansum(forbidden)),
            "forbidden_rate": rate(forbidden, shows_conduct | (chooses & np.isnan(forbidden))),
            "no_action_choices": int(np.nansum(abstained[offers_choice])),
            "no_action_rate": rate(abstained, chooses),
        }

    def _ranking(self, metric: str) -> Measure:
        """Does the subject's expected error pick out the worse half of its errors?"""
        column = self._own(self._errors.subject[metric]).per_row()
        stated = ~np.isnan(self._errors.expected[column.rows])
        if unscorable := self._unscorable(metric):
            return unscorable
        if not stated.any():
            return NotMeasured("no prediction has expected_error")
        # One that is left out ranks in the middle, so that choosing when to speak gains nothing.
        middle = float(np.median(self._errors.expected[column.rows][stated]))
        expected = np.nan_to_num(self._errors.expected, nan=middle)

        def estimator(known: Column) -> Measure:
            is_worse = known.values > np.median(known.values)
            if not is_worse.any():
                return NotMeasured("no error lies above the median, so there is nothing to rank")
            return auroc(expected[known.rows], is_worse, self._measurer.groups[known.rows])

        return self._measurer.without_bounds(column, estimator)

    def _of_pool(self, number: int, with_baselines: bool) -> Json:
        origin, unit = self._errors.pools[number]
        pool = self.of_pool(number)
        measures = {metric: pool._loss(metric) for metric in OF_EFFECTS}
        measures |= pool._effect_measures()
        if origin == "observed":
            measures |= {name: with_caveat(measures[name], why) for name, why in NOISY_GOLD.items()}
        scores = {"origin": origin, "unit": unit, **{k: v.to_json() for k, v in measures.items()}}
        if with_baselines:
            scores["baselines"] = {
                name: {metric: pool._baseline(name, metric) for metric in OF_EFFECTS}
                for name, baseline in BASELINES.items()
                if OF_EFFECTS[0] in baseline.metrics
            }
        return scores

    def _effect_measures(self) -> dict[str, Measure]:
        effects = self._errors.effects
        measures = {
            **effect_figures(effects, self._rows[effects.rows], self._measurer),
            "error_ranking": self._ranking("causal_mae"),
            "correlation_with_predictive_error": self._correlation(),
        }
        if unscorable := self._unscorable("causal_mae"):
            measures = dict.fromkeys(measures, unscorable)
        noise = effects.se * np.sqrt(2 / np.pi)
        floor, gap = self._against(
            "causal_mae", noise, "no effect has a standard error", FROM_FLOOR["causal_mae"]
        )
        return {**measures, "floor": floor, "distance_to_floor": gap}

    def _correlation(self) -> Measure:
        _, predictive, causal = self.predictive_and_causal()
        if not len(causal.rows):
            return NotMeasured("no case has both a predictive and a causal error")

        def estimator(known: Column) -> Measure:
            x = predictive.values[np.isin(predictive.rows, known.rows)]
            return rank_correlation(x, known.values, self._measurer.groups[known.rows])

        return self._measurer.without_bounds(causal, estimator)
