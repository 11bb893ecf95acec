"""How a trial's numbers are worded, so that the claim and the page agree."""

from collections.abc import Iterable
from dataclasses import dataclass

from eba.core.estimate import NOT_MEASURED, Measure, NotMeasured
from eba.report.numbers import fine, fine_signed, percent
from eba.trials.analysis.results import (
    ArmEffect,
    EffectLabel,
    MissingOutcomes,
    TippingPoint,
)
from eba.trials.claims.claim import ClaimedEffect
from eba.trials.claims.receipts import CountedReceipt
from eba.trials.estimation.sample import CAUTIOUS_DELTA, Bounds


@dataclass(frozen=True)
class Units:
    """How differences in one outcome are written."""

    name: str
    """Empty if the user gave none."""
    factor: int = 1

    @classmethod
    def of(cls, label: EffectLabel) -> "Units":
        if label.kind == "yes_no":
            return POINTS
        return cls("" if label.unit == f"units of {label.outcome}" else label.unit)

    def amount(self, number: float) -> str:
        return f"{fine_signed(number * self.factor)} {self.name}".rstrip()

    def span(self, low: float, high: float) -> str:
        return f"{fine_signed(low * self.factor)} to {fine_signed(high * self.factor)}"

    def estimate(self, measure: Measure) -> str:
        if isinstance(measure, NotMeasured):
            return not_measured(measure)
        if measure.low is None or measure.high is None:
            return f"{self.amount(measure.value)} (no interval: {clause(measure.reason or '')})"
        interval = f"{measure.level:.0%} interval {self.span(measure.low, measure.high)}"
        return f"{self.amount(measure.value)} ({interval})"

    def bounds(self, found: Bounds | NotMeasured) -> str:
        if isinstance(found, NotMeasured):
            return not_measured(found)
        between = self.span(found.lower, found.upper)
        return f"{between} (95% interval {self.span(found.low, found.high)})"


POINTS = Units("percentage points", 100)


def effect_text(row: ArmEffect | ClaimedEffect) -> str:
    return Units.of(row).estimate(row.effect.estimate)


def mean_text(mean: float, label: EffectLabel) -> str:
    return percent(mean) if label.kind == "yes_no" else fine(mean)


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def not_measured(unknown: NotMeasured) -> str:
    return f"{NOT_MEASURED} ({clause(unknown.reason)})"


def arm_text(name: str) -> str:
    """In a sentence, an arm that is named 1 would read as a number."""
    return name if name[:1].isalpha() and len(name) > 1 else f"arm {name}"


def clause(text: str) -> str:
    return text.strip().rstrip(".")


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{clause(text)[1:]}."


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def lenient_assumption(attrition: MissingOutcomes | None) -> str | None:
    """What a plan assumes of the missing, if that is less cautious than the default."""
    if attrition is None or attrition.delta is None or attrition.delta >= CAUTIOUS_DELTA:
        return None
    if attrition.delta == 0:
        return "outcomes are missing at random, given any covariates"
    return f"the missing differ from those seen by about {_sds(attrition.delta)} at most"


def gap_text(point: TippingPoint, label: EffectLabel) -> str:
    if point.gap is None:
        return "none within the outcome's limits"
    units = Units.of(label)
    number = point.gap * units.factor
    unit = units.name or f"unit{'s' * (number != 1)} of {label.outcome}"
    size = f"{number:,.10g} {unit}"
    size = f"{_sds(point.sds)} ({size})" if point.sds else size
    return f"at least {size}" if point.at_least else size


def gap_needed(point: TippingPoint, attrition: MissingOutcomes) -> str:
    """The tipping point that a verdict must exceed, as a sentence."""
    delta, sds = attrition.delta, point.sds_needed
    if not delta:
        return f"The plan assumes that {lenient_assumption(attrition)}."
    whose = "A verdict" if delta == CAUTIOUS_DELTA else "By the plan, a verdict"
    if sds is None:
        return f"{whose} must withstand {_sds(delta)}, or more where one arm lost more."
    if sds > float(f"{delta:.2g}"):
        return f"{whose} must withstand {_sds(sds)} here, not {delta:g}, since one arm lost more."
    return f"{whose} must withstand {_sds(delta)}."


def tipping_sentences(row: ArmEffect) -> str | None:
    attrition, point = row.attrition, row.tipping_point
    if attrition is None or point is None:
        return None
    result = f"the result for {arm_text(row.arm)} on {row.outcome}"
    if point.gap is None:
        return f"Whatever the missing outcomes were, they could not undo {result}."
    is_better = ((row.effect.estimate.value or 0) > 0) == (row.better == "higher")
    ways = ("better", "worse") if is_better else ("worse", "better")
    arms = zip(ways, ("NO_ACTION", arm_text(row.arm)), attrition.missing.values(), strict=True)
    (way, arm), *others = reversed([(way, arm) for way, arm, count in arms if count])
    also = "".join(f", and those missing from {arm} as much {way}" for way, arm in others)
    return (
        f"To undo {result}, those missing from {arm} would have to be {gap_text(point, row)} "
        f"{way} off than similar people who stayed{also}. {gap_needed(point, attrition)}"
    )


def _sds(number: float) -> str:
    return f"{number:,.10g} standard deviation{'s' * (number != 1)}"


def witnessed(receipt: CountedReceipt) -> str:
    whom, what = f"{receipt.people:,} people in {arm_text(receipt.arm)}", clause(receipt.what)
    if receipt.kind == "execution":
        said = f"an action had run for {whom} by {receipt.on}: {what}"
    else:
        change = f"from {receipt.before:,.10g} to {receipt.after:,.10g} {receipt.unit}"
        said = f"{what} went {change} for {whom}, as read on {receipt.on}"
    return f"The witness {receipt.witness} signed that {said}."
