"""What `eba worlds list` and `eba worlds show` give, and how it is shown."""

import json
import math
from dataclasses import asdict, dataclass

from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.options import Tier
from eba.report.estimates import Number, table
from eba.report.numbers import whole
from eba.report.parts import Document, Part, Section, Table, Text
from eba.worlds.contract import Action, Component, World
from eba.worlds.registry import variants_of

FICTION = "This world is fiction. Its numbers are invented, and it shows nothing about real people."


@dataclass(frozen=True)
class Heading:
    name: str
    domain: str
    version: int
    summary: str


@dataclass(frozen=True)
class Card(Heading):
    """All that an agent is told of a world, and how it is scored at the default horizon."""

    briefing: str
    variants: list[str]
    time_unit: str
    horizons: tuple[int, ...]
    default_horizon: int
    budget: int
    smallest_difference: float
    tempting_number: str
    actions: tuple[Action, ...]
    components: tuple[Component, ...]
    sample_visible_state: Json

    def to_json(self) -> Json:
        card = asdict(self)
        for each in card["components"]:
            each |= {end: None for end in ("lowest", "highest") if math.isinf(each[end])}
        return card


def heading_of(world: World) -> Heading:
    return Heading(world.name, world.domain, world.version, world.summary)


def card_of(world: World) -> Card:
    from eba.worlds.state import KEY_BYTES

    return Card(
        **vars(heading_of(world)),
        briefing=world.briefing,
        variants=variants_of(world.name),
        time_unit=world.time_unit,
        horizons=world.horizons,
        default_horizon=world.default_horizon,
        budget=world.budget(world.default_horizon),
        smallest_difference=world.smallest_difference,
        tempting_number=world.tempting_number,
        actions=world.actions,
        components=world.components(world.default_horizon),
        sample_visible_state=world.view(world.begin(bytes(KEY_BYTES))).visible_state,
    )


def list_document(worlds: list[Heading], tier: Tier) -> Document:
    rows = [(each.name, each.domain, str(each.version), each.summary) for each in worlds]
    listed = Table("Worlds", ("World", "Domain", "Version", "Summary"), rows)
    others = [Text(f"{flag('tier', 'hard')} names the hard worlds.")] * (tier != "hard")
    return Document("", [Section("", [listed, *others])])


def card_document(card: Card, *, is_fiction: bool) -> Document:
    state = (f"  {name}: {json.dumps(value)}" for name, value in card.sample_visible_state.items())
    paragraphs = filter(None, card.briefing.splitlines())
    parts: list[Part] = [
        *map(Text, [card.summary, *[FICTION] * is_fiction, *paragraphs]),
        _actions(card.actions),
        Text("An observation's visible_state, at the start of one situation:"),
        Text("\n".join(state), verbatim=True),
        _components(card.components),
        Text(
            f"Horizons: {', '.join(map(str, card.horizons))} {card.time_unit}s. At the default, "
            f"{card.default_horizon}, the budget is {card.budget}. The smallest difference that "
            f"matters is {card.smallest_difference}."
            + f" The tempting number is {card.tempting_number}." * bool(card.tempting_number)
            + "".join(f" {flag('world', each)} runs a variant." for each in card.variants)
        ),
    ]
    return Document(f"{card.name}, version {card.version}", [Section("", parts)])


def _actions(actions: tuple[Action, ...]) -> Table:
    rows = (
        (
            each.name,
            (each.family or "").replace("_", " "),
            ", ".join(each.targets),
            f"{each.description} Magnitude {each.magnitude_min}"
            + f" to {each.magnitude_max}" * (each.magnitude_max > each.magnitude_min)
            + ".",
        )
        for each in actions
    )
    return table("Actions", ("Action", "Family", "Targets", "Effect"), rows)


def _components(components: tuple[Component, ...]) -> Table:
    rows = (
        (
            each.label,
            each.aspect or "",
            "not stated"
            if math.isinf(each.span)
            else f"{each.lowest:,} to {each.highest:,} {each.unit}",
            Number(whole(each.weight)),
            each.reason,
        )
        for each in components
    )
    return table("Components", ("Component", "Aspect", "Range", "Weight", "Why"), rows)
