"""What a run has spent, in calls and dollars, and how that is carried between its sittings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import chain

from eba.agents.contract import USER_MODEL, Usage
from eba.agents.meter import Cap, Meter
from eba.agents.prices import Price, Prices, listed_price, no_price, price_flag
from eba.core.errors import EbaError
from eba.core.estimate import NotMeasured
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.model import Model, Omitted
from eba.runs.folder import RunFolder
from eba.runs.judging import judgements_of, planned_judges
from eba.runs.plan import Plan
from eba.runs.store import JUDGES, Store, read_only
from eba.runs.track import SUBJECT
from eba.runs.user_model import user_model_of

_PRICES, _SPENT = "prices", "spent"


@dataclass(frozen=True)
class Budget:
    cap: Cap = field(default_factory=Cap)
    prices: Prices = field(default_factory=dict)
    """The user's own."""
    sizes: Mapping[str, int] = field(default_factory=dict)
    """Those of the tracks, if the cap chose them."""


NO_BUDGET = Budget()


class ModelCost(Model):
    """What the calls to one model cost, in US dollars."""

    dollars: float | NotMeasured
    price: Omitted[Price] = None


class Metered(Model):
    """How the last sitting with a cap ended."""

    max_calls: int | None
    max_cost: float | None
    is_stopped: bool
    calls: int
    dollars: float
    dearest: dict[str, float]
    sizes: dict[str, int]

    @property
    def cap(self) -> Cap:
        return Cap(self.max_calls, self.max_cost)


def models_of(plan: Plan) -> list[str]:
    subject, user = [plan.subject.name] * (plan.subject.form == "model"), user_model_of(plan)
    return list(dict.fromkeys([*subject, *planned_judges(plan), *([user.name] if user else [])]))


def prices_of(plan: Plan, own: Prices) -> dict[str, Price]:
    found = {name: own.get(name) or listed_price(name) for name in models_of(plan)}
    return {name: price for name, price in found.items() if price}


def check_prices(plan: Plan, own: Prices, cap: Cap) -> None:
    models = models_of(plan)
    if strays := sorted(own.keys() - models):
        raise EbaError(
            f"{flag('price')} names {strays[0]}, which this run does not call",
            remedy=f"It calls {', '.join(models) or 'no model'}.",
        )
    if cap.dollars is None:
        return
    if plan.subject.form not in ("model", "built-in"):
        raise EbaError(
            f"{flag('max_cost')} cannot be kept, as EBA cannot know what this agent spends",
            remedy=f"Use {flag('max_calls')}.",
        )
    if unknown := [name for name in models if name not in prices_of(plan, own)]:
        raise EbaError(
            f"{flag('max_cost')} cannot be kept, as the price of {unknown[0]} is unknown",
            remedy=f"Give {price_flag(unknown[0])}, in dollars for a million tokens.",
        )


def stored_prices(store: Store) -> dict[str, Price]:
    return {name: Price.model_validate(each) for name, each in (store.note(_PRICES) or {}).items()}


def keep_prices(plan: Plan, own: Prices, store: Store) -> None:
    """A run keeps the prices that it began with, until the user gives others."""
    prices = prices_of(plan, {}) | stored_prices(store) | dict(own)
    if prices:
        store.set_note(_PRICES, {name: each.to_json() for name, each in prices.items()})


def costs_of(plan: Plan, store: Store) -> dict[str, ModelCost]:
    """For each model of the plan, from the tokens that its provider reported."""
    prices, costs = prices_of(plan, stored_prices(store)), {}
    for name, (answers, other) in _usages_by_model(plan, store, prices).items():
        dollars: float | NotMeasured = no_price(name)
        if name in prices:
            dollars = round(_dollars([*answers, *other], prices[name]), 6)
        if uncounted := sum(not each.input_tokens for each in answers):
            dollars = NotMeasured(f"{uncounted:,} of {len(answers):,} replies reported no tokens")
        costs[name] = ModelCost(dollars=dollars, price=prices.get(name))
    return costs


def _usages_by_model(
    plan: Plan, store: Store, prices: Prices
) -> Mapping[str, tuple[list[Usage], list[Usage]]]:
    """Those of its answers, and those of its preflight calls and failed calls."""
    found: dict[str, tuple[list[Usage], list[Usage]]] = defaultdict(lambda: ([], []))

    def add(model: str, answers: Iterable[Usage], other: Iterable[Usage] = ()) -> None:
        found[model][0].extend(each.only_tokens() for each in answers)
        found[model][1].extend(other)

    if plan.subject.form == "model":
        add(plan.subject.name, store.usages(), [store.other_tokens(SUBJECT)])
    if judges := planned_judges(plan):
        asked = {each.key: each.judge.name for each in judgements_of(plan, store)}
        for judge in judges:
            answers = (store.cache.answer(key) for key, name in asked.items() if name == judge)
            add(judge, (each.usage for each in answers if each))
        # The store does not tell which judge's these were.
        dearest = max(judges, key=lambda name: prices[name].output if name in prices else 0)
        add(dearest, (), [store.other_tokens(JUDGES)])
    if user := user_model_of(plan):
        add(user.name, store.usages(of_user=True), [store.other_tokens(USER_MODEL)])
    return found


def _dollars(usages: Iterable[Usage], price: Price) -> float:
    return sum(price.of(each.input_tokens or 0, each.output_tokens or 0) for each in usages)


def last_metered(store: Store) -> Metered | None:
    noted = store.note(_SPENT)
    return Metered.model_validate(noted) if noted else None


def stay_stopped(meter: Meter, folder: RunFolder) -> None:
    """A run that this very cap stopped makes no call, not even to see which model answers."""
    if folder.store.exists():
        with suppress(EbaError), read_only(folder.store) as store, meter.spent() as spent:
            last = last_metered(store)
            spent.is_stopped = bool(last and last.is_stopped and last.cap == meter.cap)


@contextmanager
def metered(meter: Meter | None, store: Store, budget: Budget) -> Iterator[None]:
    """A cap is for the whole run, so what its earlier sittings spent counts."""
    if meter is None:
        if last := last_metered(store):
            store.set_note(_SPENT, last.model_copy(update={"is_stopped": False}).to_json())
        yield
        return
    # A sitting that had no cap, or was killed, has left only its answers to count.
    calls = sum(store.answer_counts().values()) + sum(1 for _ in store.cache.usages())
    stored, prices = store.plan(with_materials=True), meter.prices
    usages = _usages_by_model(stored, store, prices) if stored else {}
    dollars = sum(
        _dollars(chain(*own), prices[name]) for name, own in usages.items() if name in prices
    )
    last = last_metered(store)
    with meter.spent() as spent:
        spent.is_stopped = False  # The counts decide, now that the folder is known.
        spent.calls += max(calls, last.calls if last else 0)
        spent.dollars += max(dollars, last.dollars if last else 0)
        spent.dearest |= last.dearest if last else {}

    def note() -> None:
        with meter.spent() as spent:
            counts = {key: each for key, each in asdict(spent).items() if key != "held"}
        cap: Json = {"max_calls": meter.cap.calls, "max_cost": meter.cap.dollars}
        store.set_note(_SPENT, Metered(**cap, sizes=dict(budget.sizes), **counts).to_json())

    note()
    try:
        yield
    finally:
        note()
