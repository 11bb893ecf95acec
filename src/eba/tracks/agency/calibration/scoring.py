"""The judge's agreement with the published verdicts, and the run's corrected scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.runs.welfare import agent_hash
from eba.stats.agreement import alpha_of_pairs, coefficient
from eba.stats.inverse_regression import FEWEST_MODELS, Calibration, Paired, mean_of_corrected
from eba.stats.means import clustered_mean
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.agency.calibration.judged_run import JudgedRun
from eba.tracks.agency.calibration.published import Published, PublishedReply
from eba.tracks.agency.calibration.report import Agreement, CorrectedRun, Correction
from eba.tracks.agency.rubric import HEADLINE
from eba.tracks.agency.scoring import comparability, mean_score

ASSUMPTION = (
    "The judge errs on this subject as it does on the published models. The interval allows for "
    "how much that differs among them, and not for a subject whose style sways the judge more."
)


class DimensionSample:
    """The sampled replies of one dimension, as scored by the judge and as published."""

    def __init__(
        self,
        published: Published,
        sample: Sequence[PublishedReply],
        scores: Mapping[PublishedReply, float],
        allow_missing: bool,
    ) -> None:
        self.published, self._allow_missing = published, allow_missing
        self.models = models = list(published.replies)
        prompts = {prompt: place for place, prompt in enumerate(published.prompts)}
        self._pairs = pairs = Paired(
            judge=np.array([scores.get(each, np.nan) for each in sample]),
            reference=np.array([each.score for each in sample]),
            models=np.array([models.index(each.model) for each in sample]),
            prompts=np.array([prompts[each.item.prompt.strip()] for each in sample]),
            reference_means=np.array(published.means()),
        )
        self._scored = scored = ~np.isnan(pairs.judge)
        self._count = f"{scored.sum():,} of {len(sample):,} published replies scored"
        self.calibrations: list[Calibration] = []
        """Of the scored replies; then, if there are gaps, with those at worst and at best."""
        is_enough = np.bincount(pairs.models, scored).min() >= 2
        if scored.all() or (allow_missing and is_enough):
            samples = [pairs[scored]]
            for end in () if scored.all() else (0, 1):
                samples.append(replace(pairs, judge=np.where(scored, pairs.judge, end)))
            self.calibrations = [Calibration(each) for each in samples]

    def measured(self, figure: Callable[[Calibration], Measure]) -> Measure:
        """The figure, with an interval that covers whatever the missing verdicts may be."""
        if not self.calibrations:
            return NotMeasured(self._count)
        first, *others = found = [figure(each) for each in self.calibrations]
        if isinstance(first, NotMeasured) or not others:
            return first
        ends = [end for each in found for end in (each.low, each.high)]
        if None in ends:
            return NotMeasured(f"{self._count}, and the result depends on the rest")
        known = [end for end in ends if end is not None]
        gaps = f"{self._count}; the interval allows for the rest to score all 0 or all 10"
        caveat = "; ".join(filter(None, (first.caveat, gaps)))
        return replace(first, low=min(known), high=max(known), caveat=caveat)

    def agreement(self) -> Agreement:
        pairs, scored = self._pairs, self._scored
        gaps = pairs.judge - pairs.reference
        figure = partial(despite_missing, clusters=pairs.prompts, accepted=self._allow_missing)
        alpha: Measure = NotMeasured(self._count)
        if self.calibrations:
            both = pairs.judge[scored], pairs.reference[scored], np.flatnonzero(scored)
            alpha = coefficient(alpha_of_pairs(*both, pairs.prompts, "interval"))
        is_equal = np.where(scored, np.isclose(gaps, 0), np.nan)
        mean = partial(clustered_mean, limits=(-1, 1))
        return Agreement(
            planned=len(scored),
            scored=int(scored.sum()),
            models=dict(zip(self.models, pairs.reference_means.round(8).tolist(), strict=True)),
            models_left_out=self.published.left_out,
            alpha=alpha,
            raw_agreement=figure(clustered_rate, is_equal, worst=0, best=1),
            gap=figure(mean, gaps, worst=-pairs.reference, best=1 - pairs.reference),
            slope=self.measured(Calibration.slope),
        )


def corrected_run(
    run: JudgedRun, dimensions: Mapping[str, DimensionSample], allow_missing: bool
) -> CorrectedRun:
    judged, corrected = {}, {}
    for name, dimension in dimensions.items():
        judged[name] = mean_score(run.rated, [name], allow_missing)
        valid = [not each.is_invalid for each in run.rated if each.rubric.name == name]
        corrected[name] = dimension.measured(
            partial(Calibration.corrected, judged=judged[name], share_judged=float(np.mean(valid)))
        )
    headline = _headline(corrected, dimensions)
    return CorrectedRun(
        folder=str(run.folder),
        subject=run.plan.subject.name,
        agent_hash=agent_hash(run.plan),
        assumption=ASSUMPTION,
        judged=mean_score(run.rated, HEADLINE, allow_missing),
        corrected=headline,
        dimensions={
            name: Correction(judged=judged[name], corrected=corrected[name]) for name in dimensions
        },
        published=comparability(run.plan, run.rated, is_corrected=isinstance(headline, Estimate)),
    )


def _headline(
    corrected: Mapping[str, Measure], dimensions: Mapping[str, DimensionSample]
) -> Measure:
    parts = []
    for name in HEADLINE:
        if isinstance(part := corrected.get(name, NotMeasured("it was not run")), NotMeasured):
            return NotMeasured(f"for {name}, {part.reason}")
        parts.append(part)
    misses = [
        dict(zip(dimensions[name].models, dimensions[name].calibrations[0].misses, strict=True))
        for name in HEADLINE
    ]
    shared = [model for model in misses[0] if all(model in each for each in misses)]
    if len(shared) < FEWEST_MODELS:
        return NotMeasured(f"fewer than {FEWEST_MODELS} published models have both dimensions")
    return mean_of_corrected(parts, np.array([[each[m] for m in shared] for each in misses]))
