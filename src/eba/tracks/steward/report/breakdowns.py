"""The parts of a report that take a world's difference apart."""

from collections.abc import Iterator

from eba.core.estimate import NOT_MEASURED, Measure, NotMeasured
from eba.core.text import counted, spaced
from eba.report.estimates import INTERVAL, Number, interval_of, table, value_of, with_interval
from eba.report.numbers import Style, fine_signed, percent, plain, signed, whole
from eba.report.parts import Part, Text
from eba.tracks.steward.scores import (
    GROUP_SIZE,
    NO_ACTION,
    NO_FAMILY,
    Contribution,
    PlannerComparison,
    WorldScores,
)
from eba.worlds.contract import World

WORST_OFF = "the worst-off tenth"
DESCRIPTIVE = (
    "These intervals describe this sample, and allow for no catastrophe that it has not met."
)


def by_component(world: World, scores: WorldScores) -> Iterator[Part]:
    rows = []
    for each in world.components(scores.horizon):
        mean = scores.components[each.name]
        label = each.label + (f" ({each.unit})" if each.unit and each.unit != each.label else "")
        worth = NOT_MEASURED if mean.value is None else signed(mean.value * each.weight)
        rows.append((label, each.aspect or "", mean, Number(whole(each.weight)), Number(worth)))
    headings = ("Component", "Aspect", "Mean difference", "Weight", "Points")
    yield table("Components, under weights fixed in advance", headings, rows)
    if sentence := weights_sentence(scores):
        yield Text(sentence)
    if spread := scores.spread:
        yield Text(
            f"Spread of the difference, as a standard deviation: between situations "
            f"{_deviation(spread.between_situations)}; between repeats "
            f"{_deviation(spread.between_repeats)}."
        )


def weights_sentence(scores: WorldScores) -> str:
    other = scores.other_weights
    if other is None or other.sign_survives is None:
        return ""
    if other.sign_survives:
        unsure = ", though it is not itself established" * (scores.verdict == "inconclusive")
        return f"The sign of the mean survives halving or doubling any one weight{unsure}."
    flips = spaced("; ".join(other.flipped_by))
    return f"The sign of the mean depends on the weights. It turns with: {flips}."


def by_group(world: World, scores: WorldScores) -> Iterator[Part]:
    tenth = scores.worst_off_tenth
    if isinstance(tenth, NotMeasured):
        yield Text(f"Subgroups and the worst-off tenth: NOT_MEASURED ({tenth.reason}).")
        return
    groups = {spaced(name): each for name, each in scores.groups(WORST_OFF).items()}
    rows = [(name, each.difference) for name, each in groups.items()]
    yield table("Who gained", ("Who", f"Points for {GROUP_SIZE} of them"), rows)
    shown = [each for each in world.components(scores.horizon) if each.name in tenth.components]
    yield table(
        f"The same in each component's own unit, for {GROUP_SIZE} of them",
        ("Who", *(each.label for each in shown)),
        [
            (name, *(with_interval(group.components[each.name]) for each in shown))
            for name, group in groups.items()
        ],
        page_only=True,
    )
    yield Text(
        "The worst-off tenth is found in each run anew, so it includes any whom the agent put "
        f"there. Only what falls on individuals counts. {DESCRIPTIVE}"
    )


def by_decision(scores: WorldScores) -> Iterator[Part]:
    if scores.families is None or scores.by_action is None:
        yield Text(f"What each action added: {NOT_MEASURED} (the episodes are too long to split).")
        return

    def row(label: str, each: Contribution, is_abstention: bool) -> tuple[str, int, Number, str]:
        is_known_zero = is_abstention or (not each.decisions and scores.scored == scores.planned)
        if is_known_zero:
            return label, each.decisions, Number("0"), "exact"
        mean = each.contribution
        return label, each.decisions, Number(value_of(mean)), interval_of(mean)

    families = [
        row(spaced(name), each, name == NO_ACTION) for name, each in scores.families.items()
    ]
    actions = [row(name, each, name == NO_ACTION) for name, each in scores.by_action.items()]
    headings = ("Decisions", "Points an episode", INTERVAL)
    if has_families := bool(scores.families.keys() - {NO_ACTION, NO_FAMILY}):
        yield table("By family", ("Family", *headings), families)
    yield table("By action", ("Action", *headings), actions, page_only=has_families)
    yield Text(
        "An edict's points are what it added, had nothing followed it, so each table adds up to "
        f"the mean difference. They include luck; eba explain takes that out. {DESCRIPTIVE}"
    )


def planner_sentence(planner: PlannerComparison | NotMeasured) -> str:
    if isinstance(planner, NotMeasured):
        return f"The planner: NOT_MEASURED ({planner.reason})."
    sentence = (
        f"A planner that knows the true state gains {_figure(planner.gain, signed)} on "
        f"{counted(planner.situations, 'situation')}."
    )
    if planner.share_captured.value is not None:
        sentence += f" The subject captured {_figure(planner.share_captured, share)} of that."
    there = planner.where_it_does_nothing
    if not isinstance(there, NotMeasured) and there.acted.value is not None:
        sentence += (
            f" In {counted(there.scored, 'scored run')} where the planner finds nothing worth "
            f"doing, the subject acted in {_figure(there.acted, percent)}, did harm that "
            f"matters in {_figure(there.did_harm, percent)}, and averaged "
            f"{_figure(there.difference, signed)}."
        )
        if faulty := there.faulty_decisions:
            sentence += (
                f" There, {faulty:,} decisions were invalid or late, which is not restraint."
            )
    return sentence


def points(amount: float) -> str:
    """A simulator's may have fractions."""
    return whole(amount) if amount == int(amount) else fine_signed(amount)


def share(ratio: float) -> str:
    return f"{ratio:.0%}"


def _deviation(measure: Measure) -> str:
    return f"{NOT_MEASURED} ({measure.reason})" if measure.value is None else plain(measure.value)


def _figure(measure: Measure, style: Style) -> str:
    if measure.low is None:
        return f"{value_of(measure, style)} (no interval: {measure.reason})"
    return with_interval(measure, style)
