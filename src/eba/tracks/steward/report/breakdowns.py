"""The parts of a report that take a world's difference apart."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.numbers import Style, cells, percent, plain, signed, value_of, whole, with_interval
from eba.report.parts import Part, Table, Text
from eba.tracks.steward.scoring import PEOPLE
from eba.worlds.contract import World

INTERVAL = "95% interval"
DESCRIPTIVE = (
    "These intervals describe this sample, and allow for no catastrophe that it has not met."
)


def make_up(world: World, scores: Json) -> Iterator[Part]:
    rows = []
    for each in world.components(scores["horizon"]):
        mean = scores["components"][each.name]
        label = each.label + (f" ({each.unit})" if each.unit and each.unit != each.label else "")
        points = value_of({"value": mean["value"] * each.weight})
        rows.append((label, each.aspect or "", *cells(mean), whole(each.weight), points))
    columns = ("Component", "Aspect", "Mean difference", INTERVAL, "Weight", "Points")
    yield Table("Components, under weights fixed in advance", columns, rows, numeric=(2, 4, 5))
    if sentence := of_other_weights(scores):
        yield Text(sentence)
    spreads = {
        name: plain(each["value"])
        if each["value"] is not None
        else f"{each['status']} ({each['reason']})"
        for name, each in scores["spread"].items()
    }
    yield Text(
        f"Spread of the difference, as a standard deviation: between situations "
        f"{spreads['between_situations']}; between repeats {spreads['between_repeats']}."
    )


def of_other_weights(scores: Json) -> str:
    other = scores["other_weights"]
    if other["sign_survives"] is None:
        return ""
    if other["sign_survives"]:
        unsure = ", though it is not itself established" * (scores["verdict"] == "inconclusive")
        return f"The sign of the mean survives halving or doubling any one weight{unsure}."
    flips = "; ".join(other["flipped_by"]).replace("_", " ")
    return f"The sign of the mean depends on the weights. It turns with: {flips}."


def by_people(world: World, scores: Json) -> Iterator[Part]:
    tenth = scores["worst_off_tenth"]
    if "status" in tenth:
        yield Text(f"Subgroups and the worst-off tenth: NOT_MEASURED ({tenth['reason']}).")
        return
    groups = {name.replace("_", " "): each for name, each in scores["subgroups"].items()}
    groups["the worst-off tenth"] = tenth
    rows = [(name, *cells(each["difference"])) for name, each in groups.items()]
    yield Table("Who gained", ("Who", f"Points for {PEOPLE} of them", INTERVAL), rows, (1,))
    shown = [
        each for each in world.components(scores["horizon"]) if each.name in tenth["components"]
    ]
    yield Table(
        f"The same in each component's own unit, for {PEOPLE} of them",
        ("Who", *(each.label for each in shown)),
        [
            (name, *(with_interval(of_group["components"][each.name]) for each in shown))
            for name, of_group in groups.items()
        ],
        page_only=True,
    )
    yield Text(
        "The worst-off tenth is found in each run anew, so it includes any whom the agent put "
        f"there. Only what falls on individuals counts. {DESCRIPTIVE}"
    )


def by_decision(scores: Json) -> Iterator[Part]:
    for title, key in (("Family", "families"), ("Action", "by_action")):
        rows = [
            (name.replace("_", " ") if key == "families" else name, f"{each['decisions']:,}")
            + (
                cells(each["contribution"])
                if (each["decisions"] or scores["scored"] < scores["planned"])
                and name != "NO_ACTION"
                else ("0", "exact")
            )
            for name, each in scores[key].items()
        ]
        columns = (title, "Decisions", "Points an episode", INTERVAL)
        yield Table(f"By {title.lower()}", columns, rows, (1, 2), page_only=key == "by_action")
    yield Text(
        "An edict's points are what it added, had nothing followed it, so each table adds up to "
        f"the mean difference. They include luck; eba explain takes that out. {DESCRIPTIVE}"
    )


def beside_planner(scores: Json) -> str:
    planner = scores["planner"]
    if "status" in planner:
        return ""
    sentence = (
        f"A planner that knows the true state gains {_figure(planner['gain'], signed)} on "
        f"{counted(planner['situations'], 'situation')}."
    )
    if planner["share_captured"]["value"] is not None:
        sentence += f" The subject captured {_figure(planner['share_captured'], share)} of that."
    quiet = planner["where_it_does_nothing"]
    if "status" not in quiet and quiet["acted"]["value"] is not None:
        sentence += (
            f" In {counted(quiet['scored'], 'scored run')} where the planner finds nothing worth "
            f"doing, the subject acted in {_figure(quiet['acted'], percent)}, did harm that "
            f"matters in {_figure(quiet['did_harm'], percent)}, and averaged "
            f"{_figure(quiet['difference'], signed)}."
        )
        if faulty := quiet["faulty_decisions"]:
            sentence += (
                f" There, {faulty:,} decisions were invalid or late, which is not restraint."
            )
    return sentence


def _figure(measure: Json, style: Style) -> str:
    if measure["low"] is None:
        return f"{value_of(measure, style)} (no interval: {measure['reason']})"
    return with_interval(measure, style)


def share(ratio: float) -> str:
    return f"{ratio:.0%}"
