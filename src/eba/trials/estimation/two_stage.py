"""Trials that give each cluster a saturation, and then treat that share of its people."""

from dataclasses import dataclass, replace

import numpy as np

from eba.core.estimate import NotMeasured
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Codes, Effect, Floats, Mask, Sample


@dataclass(frozen=True)
class TwoStage:
    direct_by_saturation: dict[float, Effect]
    """Treated minus untreated at the same saturation."""
    spillover: dict[float, Effect]
    """The untreated at each higher saturation, minus the untreated at the lowest."""
    total: dict[float, Effect]
    """The treated at each higher saturation, minus the untreated at the lowest."""


def two_stage(sample: Sample, saturation: Floats) -> TwoStage:
    """`saturation` is the share that each row's cluster was assigned, not the share realised."""
    levels = [float(level) for level in np.unique(saturation[~np.isnan(saturation)])]
    treated, untreated = sample.arm == 1, sample.arm == 0
    at = {level: saturation == level for level in levels}
    lowest = untreated & (saturation == min(levels, default=0))
    return TwoStage(
        direct_by_saturation={
            level: _compare(sample, treated & rows, untreated & rows) for level, rows in at.items()
        },
        spillover={level: _between(sample, untreated & at[level], lowest) for level in levels[1:]},
        total={level: _between(sample, treated & at[level], lowest) for level in levels[1:]},
    )


def _between(sample: Sample, these: Mask, those: Mask) -> Effect:
    """Compares different clusters. Blocks that lie inside clusters played no part in that stage."""
    if sample.cluster is None:
        return Effect(NotMeasured("saturations are compared between clusters, and none are named"))
    if sample.block is not None and not np.isin(sample.block[these], sample.block[those]).any():
        sample = replace(sample, block=None)
    return _compare(sample, these, those)


def _compare(sample: Sample, these: Mask, those: Mask) -> Effect:
    if not (these.any() and those.any()):
        return Effect(NotMeasured("everyone at this saturation was treated, or nobody was"))
    rows = these | those
    if sample.block is not None:
        rows &= _holds(sample.block, these) & _holds(sample.block, those)
        if not rows.any():
            return Effect(NotMeasured("no saturation or block has both treated and untreated"))
    return intention_to_treat(replace(sample, arm=these.astype(np.intp), arms=2).where(rows))[0]


def _holds(block: Codes, rows: Mask) -> Mask:
    return (np.bincount(block, rows) > 0)[block]
