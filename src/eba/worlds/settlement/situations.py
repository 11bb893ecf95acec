"""Makes a settlement from a key. Some thrive alone, some need help, and some are fragile."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from eba.worlds.draws import draw, identity
from eba.worlds.kernel import kernel
from eba.worlds.settlement import layout as at
from eba.worlds.settlement.crafts import COUNT, DEPTH, EASE, NEEDS
from eba.worlds.settlement.dynamics import (
    be_born,
    count_heads,
    forage,
    plot_yield,
    survey_soil,
    take_stock,
)
from eba.worlds.settlement.layout import FULL, PLOT, SEASONS, Rows
from eba.worlds.state import Luck, State, luck_of

Span = tuple[int, int]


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


_THRIVING = Kind("thriving", 26)
KINDS = (
    _THRIVING,
    replace(_THRIVING, name="worn land", share=12, worst_soil=(430, 560), worst_wear=(20, 28)),
    replace(_THRIVING, name="feuding", share=12, worst_grievance=(520, 750), traditions=(1, 3)),
    replace(_THRIVING, name="unskilled", share=8, depth=(2, 3), plenty=(1250, 1330)),
    replace(
        _THRIVING,
        name="fading crafts",
        share=12,
        population=(60, 110),
        depth=(7, 8),
        teaching=(180, 340),
    ),
    replace(
        _THRIVING,
        name="dry",
        share=10,
        plenty=(1250, 1350),
        prudence=(1130, 1190),
        granary=(850, 950),
        drought_chance=(130_000, 190_000),
        woods=(560, 660),
    ),
    replace(
        _THRIVING,
        name="crowded",
        share=8,
        plenty=(1000, 1060),
        prudence=(980, 1040),
        woods=(750, 950),
    ),
    replace(
        _THRIVING,
        name="fragile",
        share=12,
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


def found_settlement(key: bytes) -> State:
    luck = luck_of(key)
    questions = count()

    def pick(span: Span) -> int:
        low, high = span
        return low + int(draw(luck, at.FOR_SITUATION, 0, next(questions), high - low + 1))

    shares = np.cumsum([kind.share for kind in KINDS])
    kind_index = int(np.searchsorted(shares, pick((1, int(shares[-1])))))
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
        town[trait] = pick(getattr(kind, trait))
    _gather_founders(luck, people[: town["population"]], pick(kind.depth), int(town["teaching"]))
    count_heads(town, people, clans)
    take_stock(town, people, crafts)

    sorest = pick((0, len(clans) - 1))
    for index, clan in enumerate(clans):
        clan["grievance"] = pick(kind.worst_grievance if index == sorest else kind.grievance)
    for index in range(pick(kind.traditions)):
        arrays["traditions"][index] = pick((400, 900))

    yearly_appetite = int(town["appetite"]) * SEASONS
    town["normal_harvest"] = yearly_appetite * town["plenty"] // FULL - forage(town) * SEASONS
    town["granary"] = yearly_appetite * pick(kind.granary) // FULL
    town["food"] = yearly_appetite * 6 // 10
    largest = pick((0, len(fields) - 1))
    for index, field in enumerate(fields):
        field["soil"] = pick(kind.worst_soil if index == largest else kind.soil)
        field["wear"] = pick(kind.worst_wear if index == largest else kind.wear)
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
        be_born(luck, person, identity(luck, at.FOR_FOUNDER, 0, place))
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
