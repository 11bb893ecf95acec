"""The only two forms that a reported number takes: an estimate, or a reason why there is none."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

LEVEL = 0.95
NOT_MEASURED = "NOT_MEASURED"


class EstimateJson(TypedDict):
    """A value with its interval, or with the reason why it has none."""

    value: float
    low: float | None
    high: float | None
    level: NotRequired[float]
    n: int
    clusters: NotRequired[int]
    method: str
    reason: NotRequired[str]
    caveat: NotRequired[str]
    bounds: NotRequired[tuple[float, float]]


class NotMeasuredJson(TypedDict):
    """The reason why there is no value, and any bounds on it."""

    value: None
    status: Literal["NOT_MEASURED"]
    reason: str
    bounds: NotRequired[tuple[float, float]]


class _ModelField:
    """Lets `Estimate` and `NotMeasured` be fields of a Pydantic model."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic import with_config  # Pydantic is slow to import.
        from pydantic_core import core_schema

        def as_stored(given: Any) -> Any:
            return given.to_json() if isinstance(given, Estimate | NotMeasured) else given

        def as_measure(stored: dict[str, Any]) -> "Measure":
            if source is Estimate:
                return Estimate(**stored)
            return NotMeasured(stored["reason"], stored.get("bounds"))

        form = EstimateJson if source is Estimate else NotMeasuredJson
        stored = handler.generate_schema(with_config(extra="forbid", title=cls.__name__)(form))
        return core_schema.no_info_after_validator_function(
            as_measure,
            core_schema.no_info_before_validator_function(as_stored, stored),
            serialization=core_schema.plain_serializer_function_ser_schema(as_stored),
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Estimate(_ModelField):
    """A value with its interval, or with the `reason` why no valid interval exists."""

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
    """Takes the place of a number, so that unknown is never read as zero."""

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
