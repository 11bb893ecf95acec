"""Fields that several kinds of result share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, SerializerFunctionWrapHandler, model_serializer, with_config

from eba.core.estimate import NotMeasured
from eba.core.model import Model, WithEstimate
from eba.trials.estimation.sample import Effect

Verdict = Literal["benefit", "harm", "inconclusive"]
EvidenceLevel = Literal["P0", "P1", "P2", "P3", "P4", "P5"]

Rounded = Annotated[float, AfterValidator(lambda number: float(f"{number:.10g}") + 0.0)]
"""To ten digits, as estimates are, which hides the differences between maths libraries."""


@with_config(revalidate_instances="always")
@dataclass(frozen=True)
class Bounds:
    """The data put the effect between `lower` and `upper`. `low` to `high` is its 95% interval.

    Its numbers are rounded only when it enters a result.
    """

    lower: Rounded
    upper: Rounded
    low: Rounded
    high: Rounded


class Versioned(Model):
    """List it as the last base, whose fields pydantic puts first in the JSON."""

    format: Literal[1] = 1


class EffectEstimate(WithEstimate):
    """An effect with its standard error, which is left out of the JSON where not measured."""

    se: Rounded | None = None

    @classmethod
    def of(cls, effect: Effect) -> "EffectEstimate":
        is_measured = not isinstance(effect.measure, NotMeasured)
        return cls(estimate=effect.measure, se=effect.se if is_measured else None)

    @model_serializer(mode="wrap")
    def _flatten(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields = serialize(self)
        estimate = fields.pop("estimate")
        return estimate if isinstance(self.estimate, NotMeasured) else {**estimate, **fields}
