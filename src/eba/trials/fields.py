"""Fields that several kinds of result share."""

from typing import Literal

from pydantic import SerializerFunctionWrapHandler, model_serializer

from eba.core.estimate import NotMeasured
from eba.core.model import Model, WithEstimate
from eba.trials.estimation.sample import Effect, Rounded

Verdict = Literal["benefit", "harm", "inconclusive"]
EvidenceLevel = Literal["P0", "P1", "P2", "P3", "P4", "P5"]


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
