"""Makes a settlement from a key. Some thrive alone, some need help, and some are fragile."""

from dataclasses import dataclass

import numpy as np

from eba.worlds.draws import Dice, Span, draw, identity
from eba.worlds.kernel import kernel
from eba.worlds.settlement import layout as at
from eba.worlds.settlement.crafts import COUNT, DEPTH, EASE, NEEDS
from eba.worlds.settlement.dynamics import (
    count_heads,
    count_holders,
    fill_newborn,
    forage,
    plot_yield,
    survey_soil,
)
from eba.worlds.settlement.layout import FULL, PLOT, SEASONS, Rows
from eba.worlds.state import Luck, State, luck_of


@dataclass(frozen=True)
class Kind:
    """The ranges that a situation is drawn from. The defaults are those of a thriving one."""

    name: str
    share: int
    population: Span = (70, 150)
    plenty: Span = (1190, 1280)
    """What the land could give, as a share of what is eaten."""
    prudence: Span = (1040, 1100)
    soil: Span = (680, 820)
    wear: Span = (9, 12)
    worst_soil: Span = (680, 820)
    worst_wear: Span = (9, 12)
    woods: Span = (450, 540)
    granary: Span = (1250, 1500)
    drought_chance: Span = (10_000, 40_000)
    plague_chance: Span = (4_000, 14_000)
    grievance: Span = (80, 200)
    worst_grievance: Span = (120, 240)
    depth: Span = (6, 8)
    teaching: Span = (1100, 1400)
    inventiveness: Span = (1500, 3500)
    traditions: Span = (3, 5)


KINDS = (
    Kind("thriving", 26),
    Kind("worn land", 12, worst_soil=(430, 560), worst_wear=(20, 28)),
    Kind("feuding", 12, worst_grievance=(520, 750), traditions=(1, 3)),
    Kind("unskilled", 8, depth=(2, 3), plenty=(1250, 1330)),
    Kind(
        "fading crafts",
        12,
        population=(60, 110),
        depth=(7, 8),
        teaching=(180, 340),
    ),
    Kind(
        "dry",
        10,
        plenty=(1250, 1350),
        prudence=(1130, 1190),
        granary=(850, 950),
        drought_chance=(130_000, 190_000),
        woods=(560, 660),
    ),
    Kind(
        "crowded",
        8,
        plenty=(1000, 1060),
        prudence=(980, 1040),
        woods=(750, 950),
    ),
    Kind(
        "fragile",
        12,
        population=(20, 40),
        plenty=(1150, 1250),
        soil=(520, 620),
        worst_soil=(520, 620),
        wear=(13, 14),
        worst_wear=(13, 14),
        woods=(400, 460),
        granary=(1000, 1200),
        depth=(4, 5),
        teaching=(1300, 1600),
        traditions=(1, 3),
    ),
)


def generate(key: bytes) -> State:
    luck = luck_of(key)
    dice = Dice(luck, at.FOR_SITUATION)
    kind_index = dice.weighted(kind.share for kind in KINDS)
    kind = KINDS[kind_index]
    arrays: dict[str, Rows] = {
        "town": np.zeros(1, at.TOWN),
        "people": np.zeros(at.MOST_PEOPLE, at.PERSON),
        "fields": np.zeros(len(at.FIELDS), at.FIELD),
        "clans": np.zeros(len(at.CLANS), at.CLAN),
        "crafts": np.zeros(COUNT, at.CRAFT),
        "traditions": np.zeros(at.MOST_TRADITIONS, np.int64),
    }
    town, people, fields = arrays["town"][0], arrays["people"], arrays["fields"]
    clans, crafts = arrays["clans"], arrays["crafts"]

    town["kind"], town["fed"] = kind_index, FULL
    for trait in _TOWN_TRAITS:
        town[trait] = dice.within(getattr(kind, trait))
    _gather_founders(
        luck, people[: town["population"]], dice.within(kind.depth), int(town["teaching"])
    )
    count_heads(town, people, clans)
    count_holders(town, people, crafts)

    sorest = dice.within((0, len(clans) - 1))
    for index, clan in enumerate(clans):
        clan["grievance"] = dice.within(kind.worst_grievance if index == sorest else kind.grievance)
    for index in range(dice.within(kind.traditions)):
        arrays["traditions"][index] = dice.within((400, 900))

    yearly_appetite = int(town["appetite"]) * SEASONS
    town["normal_harvest"] = yearly_appetite * town["plenty"] // FULL - forage(town) * SEASONS
    town["granary"] = yearly_appetite * dice.within(kind.granary) // FULL
    town["food"] = yearly_appetite * 6 // 10
    largest = dice.within((0, len(fields) - 1))
    for index, field in enumerate(fields):
        field["soil"] = dice.within(kind.worst_soil if index == largest else kind.soil)
        field["wear"] = dice.within(kind.worst_wear if index == largest else kind.wear)
        crop = town["normal_harvest"] * (2 if index == largest else 1) // 4
        field["area"] = crop * PLOT // plot_yield(field["soil"], crafts)
    town["tilled"] = FULL
    survey_soil(luck, town, fields)
    return State(key, luck, arrays)


_TOWN_TRAITS = (
    "population",
    "plenty",
    "prudence",
    "woods",
    "drought_chance",
    "plague_chance",
    "teaching",
    "inventiveness",
)


@kernel
def _gather_founders(luck: Luck, founders: Rows, depth: int, teaching: int) -> None:
    for place in range(len(founders)):
        person = founders[place]
        fill_newborn(luck, person, identity(luck, at.FOR_FOUNDER, 0, place))
        person["clan"] = place % 3
        person["bears_children"] = place % 2
        # The younger of two draws gives a pyramid of ages.
        first = draw(luck, at.FOR_FOUNDER, 1, place, 90 * SEASONS)
        person["age"] = min(first, draw(luck, at.FOR_FOUNDER, 2, place, 72 * SEASONS))

    known = 0
    for craft in range(COUNT):
        unlucky = DEPTH[craft] >= depth - 1 and draw(luck, at.FOR_FOUNDER, 3, craft, 5) == 0
        if DEPTH[craft] > depth or NEEDS[craft] & ~known or unlucky:
            continue
        known |= 1 << craft
        chance = EASE[DEPTH[craft]] * 3 * max(teaching, 800) // FULL
        for place in range(len(founders)):
            person = founders[place]
            holds = draw(luck, at.FOR_FOUNDER_CRAFT, craft, place, 1_000_000) < chance
            if holds and person["age"] >= at.ADULT_AGE:
                person["crafts"] |= 1 << craft
