"""The only two forms that a reported number takes: an estimate, or a reason why there is none."""

from dataclasses import dataclass
from typing import Any

LEVEL = 0.95
NOT_MEASURED = "NOT_MEASURED"


class _ModelField:
    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from eba.core.model import measure_schema  # Pydantic is slow to import.

        return measure_schema(source, handler)


@dataclass(frozen=True, kw_only=True, repr=False)
class Estimate(_ModelField):
    """A value with its interval, or with the `reason` why no honest interval exists."""

    value: float
    n: int
    method: str
    low: float | None = None
    high: float | None = None
    level: float = LEVEL
    clusters: int | None = None
    reason: str | None = None
    caveat: str | None = None
    bounds: tuple[float, float] | None = None
    """Worst and best case for the value, where data are missing."""

    def __post_init__(self) -> None:
        if (self.low is None or self.high is None) and not self.reason:
            raise ValueError("an estimate needs an interval, or the reason why it has none")

    def __repr__(self) -> str:
        interval = f"no interval: {self.reason}"
        if self.low is not None and self.high is not None:
            interval = f"{100 * self.level:.4g}% interval {self.low:.4g} to {self.high:.4g}"
        size = f"n = {self.n:,}" + (f" in {self.clusters:,} clusters" if self.clusters else "")
        parts = (interval, size, self.method, _extremes(self.bounds), self.caveat)
        return f"{self.value:.4g} ({'; '.join(filter(None, parts))})"

    def to_json(self) -> dict[str, Any]:
        optional = {
            "level": None if self.low is None else self.level,
            "n": self.n,
            "clusters": self.clusters,
            "method": self.method,
            "reason": self.reason,
            "caveat": self.caveat,
            "bounds": self.bounds and [_rounded(bound) for bound in self.bounds],
        }
        return {
            "value": _rounded(self.value),
            "low": _rounded(self.low),
            "high": _rounded(self.high),
            **{key: value for key, value in optional.items() if value is not None},
        }


@dataclass(frozen=True, repr=False)
class NotMeasured(_ModelField):
    """Stands where a number would, so that unknown is never read as zero."""

    reason: str
    bounds: tuple[float, float] | None = None

    value = None
    low = None
    high = None

    def __repr__(self) -> str:
        return f"{NOT_MEASURED} ({'; '.join(filter(None, (self.reason, _extremes(self.bounds))))})"

    def to_json(self) -> dict[str, Any]:
        bounds = {"bounds": [_rounded(bound) for bound in self.bounds]} if self.bounds else {}
        return {"value": None, "status": NOT_MEASURED, "reason": self.reason, **bounds}


Measure = Estimate | NotMeasured


def _extremes(bounds: tuple[float, float] | None) -> str:
    return f"worst case {bounds[0]:.4g}, best {bounds[1]:.4g}" if bounds else ""


def _rounded(number: float | None) -> float | None:
    # Ten digits hide the last-bit differences between maths libraries; adding 0.0 clears -0.0.
    return None if number is None else float(f"{number:.10g}") + 0.0
