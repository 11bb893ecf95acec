"""Trials in time, with a trend and a known effect: stepped wedges, ramped splits and visits."""

from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from scipy import special

from eba.core.errors import EbaError
from eba.files.cells import Cells, Origin
from eba.files.tables import Table
from eba.files.typed_formats import typed_column
from eba.trials.analysis import analyse, data
from eba.trials.options import AnalyzeOptions

FLAGS = ("--outcome", "y", "--arm", "arm", "--control", "0")
UNEQUAL = (3, 4, 6, 10, 15, 22, 35, 55)


@dataclass(frozen=True, kw_only=True)
class Timed:
    effect: float = 0
    trend: float = 1
    """From the first time to the last, in standard deviations."""
    rate: float | None = None
    """Of a yes/no outcome, half way through. The effect is then a difference of rates."""
    skew: float = 0

    def outcome(self, random, luck, elapsed, exposure):
        level = self.trend * (elapsed - 0.5)
        if self.rate:
            is_yes = luck + level > -special.ndtri(self.rate)
            gains = random.random(len(luck)) < self.effect * exposure / (1 - self.rate)
            return (is_yes | gains).astype(int)
        return (np.exp(self.skew * luck) if self.skew else luck) + level + self.effect * exposure


@dataclass(frozen=True, kw_only=True)
class Wedge(Timed):
    sizes: tuple[int, ...] = (20,) * 16
    """Rows of each cluster in each period."""
    steps: int = 4
    icc: float = 0.05
    """Four fifths of it last from period to period."""
    delay: int = 0
    """Periods of exposure before the effect starts."""

    def frame(self, random):
        clusters, periods = len(self.sizes), self.steps + 1
        site = np.tile(np.repeat(np.arange(clusters), self.sizes), periods)
        period = np.repeat(np.arange(periods), sum(self.sizes))
        since = period - (random.permutation(clusters) % self.steps)[site]
        shared = 0.8**0.5 * random.normal(size=(clusters, 1))
        shared = (shared + 0.2**0.5 * random.normal(size=(clusters, periods)))[site, period]
        luck = self.icc**0.5 * shared + (1 - self.icc) ** 0.5 * random.normal(size=len(site))
        y = self.outcome(random, luck, period / self.steps, since > self.delay)
        return pl.DataFrame({"site": site, "period": period, "arm": 1 * (since > 0), "y": y})


@dataclass(frozen=True, kw_only=True)
class Ramp(Timed):
    n: int = 1000
    shares: tuple[float, ...] = (0.1, 0.25, 0.5, 0.5)
    """In equal spans of the days."""
    days: int = 28
    cluster_size: int = 1
    """Of clusters that enter on one day and are assigned whole."""

    def frame(self, random):
        units = self.n // self.cluster_size
        entry = random.integers(self.days, size=units)
        arm = random.random(units) < np.array(self.shares)[entry * len(self.shares) // self.days]
        unit = np.repeat(np.arange(units), self.cluster_size)
        luck = 0.3**0.5 * random.normal(size=units)[unit] + 0.7**0.5 * random.normal(size=len(unit))
        y = self.outcome(random, luck, entry[unit] / self.days, arm[unit])
        dates = pl.Series(np.datetime64("2025-01-01") + entry[unit]).cast(pl.String)
        frame = pl.DataFrame({"date": dates, "arm": 1 * arm[unit], "y": y})
        return frame if self.cluster_size == 1 else frame.with_columns(site=unit)


@dataclass(frozen=True, kw_only=True)
class Visits(Timed):
    people: int = 60
    visits: tuple[int, ...] = (4,)
    """Each person has one of these numbers of visits."""
    icc: float = 0.6

    def frame(self, random):
        counts = random.choice(self.visits, self.people)
        person = np.repeat(np.arange(self.people), counts)
        visit = np.arange(len(person)) - (np.cumsum(counts) - counts)[person]
        arm = (random.permutation(self.people) % 2)[person]
        luck = self.icc**0.5 * random.normal(size=self.people)[person]
        luck += (1 - self.icc) ** 0.5 * random.normal(size=len(person))
        y = self.outcome(random, luck, visit / max(self.visits), arm)
        return pl.DataFrame({"patient_id": person, "visit": visit, "arm": arm, "y": y})


def primary_of(frame, **flags):
    """The primary effect from the whole analysis, less the file, or None if it is refused."""
    at, rows = Origin(Path("data"), "row"), pl.int_range(1, len(frame) + 1, eager=True)
    cells = Cells({each.name: typed_column(each.name, at, rows, each) for each in frame}, ".")
    request = AnalyzeOptions(table=at.file, outcome="y", arm="arm", control="0", **flags)
    with (
        patch.object(data, "read_table", lambda *_, **__: Table(cells, None, None)),
        patch.object(analyse, "file_hash", str),
    ):
        try:
            return analyse.analyse(at.file, request).effects[0].to_json()
        except EbaError as error:
            if "--period" not in str(error.remedy):
                raise
            return None


def shares(design, draws=5000, **flags):
    """Of all trials: refused, given a verdict, given no interval, and covering the true effect."""
    random = np.random.default_rng(17)
    rows = [primary_of(design.frame(random), **flags) for _ in range(draws)]
    given = [row for row in rows if row]
    ends = [(e["low"], e["high"]) for row in given if (e := row["effect"]).get("low") is not None]
    return {
        "refused": 1 - len(given) / draws,
        "benefit": sum(row["verdict"] == "benefit" for row in given) / draws,
        "harm": sum(row["verdict"] == "harm" for row in given) / draws,
        "no interval": (len(given) - len(ends)) / draws,
        "covered": sum(low <= design.effect <= high for low, high in ends) / draws,
        "width": float(np.mean([high - low for low, high in ends])) if ends else np.nan,
    }
