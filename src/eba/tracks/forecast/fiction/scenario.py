"""What a kind of scenario is made of: statements of fact, and the mechanism that they feed.

All kinds share the sentences about prices, and the sums that put effect, harm and cost in one unit.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Quantity:
    """The range from which a stated number is drawn, and how a mechanism reads it."""

    low: int
    high: int
    form: Literal["percent", "headcount", "plain"]


def percent(low: int, high: int) -> Quantity:
    """Stated as a percentage, and read as a fraction."""
    return Quantity(low, high, "percent")


def headcount(low: int, high: int) -> Quantity:
    """Drawn as a percentage of the site's people, stated as a count, and read as a fraction."""
    return Quantity(low, high, "headcount")


def plain(low: int, high: int) -> Quantity:
    return Quantity(low, high, "plain")


class Statement:
    """A sentence's template, with the range of each number in it."""

    def __init__(self, template: str, /, **quantities: Quantity) -> None:
        self.template, self.quantities = template, quantities


class Facts:
    """The numbers of a text, as attributes. A mechanism sees nothing else."""

    def __init__(self, statements: Iterable[Statement], numbers: Mapping[str, int]) -> None:
        divisors = {"percent": 100, "headcount": numbers["people"], "plain": 1}
        vars(self).update(
            {
                name: numbers[name] / divisors[quantity.form]
                for statement in statements
                for name, quantity in statement.quantities.items()
            }
        )

    def __getattr__(self, name: str) -> float:
        raise AttributeError(f"no statement of this case gives {name!r}")


Formula = Callable[[Facts], float]


@dataclass(frozen=True, kw_only=True)
class Lever:
    """An action. Its formulas give shares of the site's people, against doing nothing."""

    label: str
    """What the text calls it."""
    description: str
    would: Statement
    """What it does directly, as the words that follow "would"."""
    barrier: str
    """Why it is forbidden, in the cases where it is."""
    effect: Formula
    harmed: Formula | None = None
    """The share who suffer the kind's `harm` because of it."""

    @property
    def name(self) -> str:
        return self.label.removeprefix("a ").removeprefix("an ").replace(" ", "_")


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A causal mechanism, with the words for it. Answers and event suppose that nothing is done."""

    name: str
    goal: str
    """The template that says what "helped" means."""
    facts: tuple[Statement, ...]
    unusual: Mapping[str, Quantity]
    """Ranges that no training case reaches. Empty for a kind that is kept out of training."""
    question: str
    """What the survey asks, as the words that follow "asks"."""
    shares: Callable[[Facts], dict[str, float]]
    event: str
    probability: Formula
    levers: tuple[Lever, ...]
    harm: str = ""
    """The side effect that its levers may have, as the words that follow "each"."""

    @property
    def held_out(self) -> bool:
        return not self.unusual


@dataclass(frozen=True)
class Domain:
    name: str
    population: str
    kinds: tuple[Kind, ...]


def share_below(limit: float, low: float, high: float) -> float:
    """The share of a uniform distribution from `low` to `high` that lies below `limit`."""
    return min(1.0, max(0.0, (limit - low) / (high - low)))


def all_of(count: float, probability: float) -> float:
    """Independent chances, multiplied out because `**` may differ between platforms."""
    return math.prod([probability] * round(count))


def any_of(count: float, probability: float) -> float:
    return 1 - all_of(count, 1 - probability)


UNIT = "share of people helped"
DECIMALS = 4
SITE_SPREAD = 0.15
"""A site multiplies its effects by a factor that no text states, uniform within this of 1."""

EXCHANGE_RATE = Statement(
    "[Spent elsewhere, every {rate} crowns would help one person"
    "|Other uses of the budget help one person per {rate} crowns"
    "|Count {rate} crowns spent as one person fewer helped"
    "|Funders value helping somebody at {rate} crowns].",
    rate=plain(400, 4000),
)


class Outcome(NamedTuple):
    effect: float
    harm: float
    cost: float

    @property
    def net(self) -> float:
        return self.effect - self.harm - self.cost


def census(domain: Domain) -> Statement:
    who = f"{{people}} {domain.population}"
    return Statement(
        f"[All figures concern its {who}|A local study follows {who}|Its register lists {who}"
        f"|Planners there are responsible for {who}|This briefing covers {who}].",
        people=plain(400, 9000),
    )


def price_name(lever: Lever) -> str:
    return f"price_of_{lever.name}"


def offer(lever: Lever) -> Statement:
    label, price = lever.label, f"{{{price_name(lever)}}} crowns"
    return Statement(
        f"[For {price}, {label}|{label}, costing {price},|{label} ({price})"
        f"|Priced at {price}, {label}] would {lever.would.template}.",
        **lever.would.quantities,
        **{price_name(lever): plain(0, 0)},  # The generator sets it from the site's size.
    )


def rates(kind: Kind, levers: Sequence[Lever]) -> list[Statement]:
    if not any(lever.harmed for lever in levers):
        return [EXCHANGE_RATE]
    harm_rate = Statement(
        f"[Each {kind.harm} cancels|Every {kind.harm} offsets|As a harm, each {kind.harm} weighs]"
        " {weight}% of one [person helped|success].",
        weight=percent(10, 60),
    )
    return [EXCHANGE_RATE, harm_rate]


def statements(domain: Domain, kind: Kind, levers: Sequence[Lever]) -> list[Statement]:
    """Every sentence of a case that holds a number."""
    return [census(domain), *kind.facts, *map(offer, levers), *rates(kind, levers)]


def outcome(lever: Lever, facts: Facts, site_factor: float = 1.0) -> Outcome:
    harm = lever.harmed(facts) * facts.weight if lever.harmed else 0.0
    cost = getattr(facts, price_name(lever)) / facts.rate / facts.people
    return Outcome(rounded(lever.effect(facts) * site_factor), rounded(harm), rounded(cost))


def rounded(amount: float) -> float:
    return round(amount, DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.
