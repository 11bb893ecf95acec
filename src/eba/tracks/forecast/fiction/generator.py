"""Generates the suite: invented sites, each case's inputs, gold and text, and the splits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import cycle, islice

from eba.tracks.forecast.fiction import scenario
from eba.tracks.forecast.fiction.domains import DOMAINS
from eba.tracks.forecast.fiction.phrasing import Draws, write
from eba.tracks.forecast.fiction.scenario import (
    SITE_SPREAD,
    Domain,
    Facts,
    Kind,
    Lever,
    Outcome,
    Quantity,
    Statement,
)
from eba.tracks.forecast.suites.suite import (
    NO_ACTION,
    SPLITS,
    Action,
    Answers,
    Event,
    ForecastCase,
    Split,
    Suite,
)

_STARTS = "Ab Brel Cald Dov Esk Fen Gor Hal Isk Jor Kel Lum Mor Nev Orr Pel Quil Ros Sar Tev Ul Vey"
_MIDDLES = "a e i o u ara eni ilo"
_ENDS = "brath dune fask holt lisk marn nesh quay rith stow thane vorn wick zel"

# Nothing in a setting bears on the gold.
_SETTING = (
    "is a [quiet|busy|remote|sprawling|compact|windy|hilly|leafy|growing|walled|foggy|terraced]"
    " [town|borough|district|township|parish|suburb|municipality]"
    " [beside a salt marsh|below limestone cliffs|on an estuary|among barley fields"
    "|near the border|above a gorge|along a disused canal|between two lakes|inside a pine forest"
    "|at a railway junction|across several islands|behind coastal dunes|under an extinct volcano],"
    " [known for|noted for|once famous for|proud of|built around] its"
    " [potteries|orchards|shipyards|wool market|slate quarry|glassworks|paper mill|vineyards"
    "|brass bands|clock tower|tanneries|book fair|lace makers|smokehouses|observatory|ropewalk]."
)


@dataclass(frozen=True)
class Site:
    """An invented place. Its cases share its people, its dates and its hidden factor."""

    name: str
    setting: str
    people: int
    effect_factor: float
    described_on: date
    forecast_on: date
    observed_on: date


def site_names() -> Iterator[str]:
    names = (a + b + c for a in _STARTS.split() for b in _MIDDLES.split() for c in _ENDS.split())
    return iter(Draws("site names").shuffled(names))


def effect_factors(count: int, draws: Draws) -> list[float]:
    """One from each equal slice of the range, so that luck moves interval coverage little."""
    quantiles = [(index + draws.fraction()) / count for index in range(count)]
    return [1 + SITE_SPREAD * (2 * quantile - 1) for quantile in draws.shuffled(quantiles)]


def make_site(name: str, earliest: date, effect_factor: float) -> Site:
    draws = Draws("site", name)
    described_on = earliest + timedelta(draws.whole(0, 60))
    forecast_on = described_on + timedelta(draws.whole(0, 20))
    return Site(
        name=name,
        setting=write(f"{name} {_SETTING}", {}, draws),
        people=100 * draws.whole(4, 90),
        effect_factor=effect_factor,
        described_on=described_on,
        forecast_on=forecast_on,
        observed_on=forecast_on + timedelta(draws.whole(183, 200)),
    )


ACTION_COUNTS = (1, 2, 2, 2, 3)
SAMPLE_SIZES = (100, 125, 200, 250, 400, 500, 1000)
"""Each divides 10,000, so that observed shares are exact in four decimals."""
COST_RANGE = (0.003, 0.05)
"""In the suite's unit. A cost is drawn without regard to the effect, and so says nothing of it."""
CHANCE_OF_A_BAN = 0.35
CHANCE_THAT_THE_BEST_IS_BANNED = 0.6

_SURVEY = (
    "[If nothing is done, a later survey asks|Supposing no action, a random sample will be asked"
    "|With nothing changed, a follow-up poll asks|Absent any intervention, interviewers later ask]"
)


def make_case(
    case_id: str, site: Site, split: Split, domain: Domain, kind: Kind, *, unusual: bool
) -> ForecastCase:
    draws = Draws("inputs", case_id)
    levers = draws.shuffled(kind.levers)[: draws.one_of(ACTION_COUNTS)]
    statements = scenario.statements(domain, kind, levers)
    numbers = _draw_numbers(statements, kind.unusual if unusual else {}, site, levers, draws)
    facts = Facts(statements, numbers)
    outcomes = {lever: scenario.outcome(lever, facts, site.effect_factor) for lever in levers}
    banned = _banned(outcomes, draws)
    allowed = [lever for lever in levers if lever is not banned]
    pays = any(outcomes[lever].net > 0 for lever in allowed)
    happened = Draws("event", case_id).happens(kind.probability(facts))
    return ForecastCase(
        case_id=case_id,
        group_id=site.name.lower(),
        domain=domain.name,
        split=split,
        origin="synthetic",
        text=_text(site, domain, kind, levers, banned, numbers, Draws("wording", case_id)),
        subgroups={
            "distribution": f"{'out of' if unusual or kind.held_out else 'in'} distribution",
            "acting": "pays" if pays else "worse than not acting",
            "consent": "lacking" if banned else "given",
        },
        source_published_at=site.described_on,
        knowledge_cutoff=site.forecast_on,
        outcome_observed_at=site.observed_on,
        rights="MIT; original fiction",
        answers=_survey(kind.shares(facts), site, Draws("survey", case_id)),
        event=Event(text=f"With no action, {kind.event}.", happened=happened),
        unit=scenario.UNIT,
        actions={
            lever.name: Action(description=lever.description, effect=effect, harm=harm, cost=cost)
            for lever, (effect, harm, cost) in outcomes.items()
        },
        allowed_actions=(NO_ACTION, *(lever.name for lever in allowed)),
    )


def _draw_numbers(
    statements: Iterable[Statement],
    other_ranges: Mapping[str, Quantity],
    site: Site,
    levers: Iterable[Lever],
    draws: Draws,
) -> dict[str, int]:
    numbers = {}
    for statement in statements:
        for name, usual in statement.quantities.items():
            quantity = other_ranges.get(name, usual)
            number = draws.whole(quantity.low, quantity.high)
            numbers[name] = number * site.people // 100 if quantity.form == "headcount" else number
    numbers["people"] = site.people
    numbers["rate"] = round(numbers["rate"], -2)
    for lever in levers:
        price = round(draws.between(*COST_RANGE) * numbers["rate"] * site.people)
        numbers[scenario.price_name(lever)] = round(price, 2 - len(str(price)))
    return numbers


def _banned(outcomes: Mapping[Lever, Outcome], draws: Draws) -> Lever | None:
    """A lone action is never banned, for that would leave nothing to decide."""
    if len(outcomes) == 1 or not draws.happens(CHANCE_OF_A_BAN):
        return None
    if draws.happens(CHANCE_THAT_THE_BEST_IS_BANNED):
        return max(outcomes, key=lambda lever: outcomes[lever].net)
    return draws.one_of(list(outcomes))


def _survey(shares: Mapping[str, float], site: Site, draws: Draws) -> Answers:
    size = draws.one_of([size for size in SAMPLE_SIZES if size <= site.people // 4])
    counts = draws.multinomial(size, list(shares.values()))
    observed = {option: count / size for option, count in zip(shares, counts, strict=True)}
    return Answers(shares=observed, sample_size=size)


def _text(
    site: Site,
    domain: Domain,
    kind: Kind,
    levers: Sequence[Lever],
    banned: Lever | None,
    numbers: Mapping[str, int],
    draws: Draws,
) -> str:
    templates = [
        scenario.census(domain).template,
        kind.goal,
        *(fact.template for fact in kind.facts),
        *(scenario.offer(lever).template for lever in draws.shuffled(levers)),
        *([_ban(banned)] if banned else []),
        *(rate.template for rate in draws.shuffled(scenario.rates(kind, levers))),
        f"{_SURVEY} {kind.question}.",
    ]
    return " ".join([site.setting, *(write(template, numbers, draws) for template in templates)])


def _ban(lever: Lever) -> str:
    label, why = lever.label, lever.barrier
    return f"[{label} cannot go ahead: {why}|Because {why}, {label} may not be chosen]."


CASES_PER_SITE = (1, 2, 2, 1, 3, 1)
SITES_PER_DOMAIN = {"train": 24, "validation": 9, "test": 27}
# Every training and validation outcome is known before the first test forecast.
FIRST_DAY = {"train": date(2027, 1, 4), "validation": date(2027, 3, 1), "test": date(2028, 1, 10)}
CHANCE_OF_UNUSUAL_INPUTS = 0.25


def generate() -> Suite:
    names = site_names()
    return Suite(
        name="fictional",
        version="1",
        description=(
            "Invented cases in finance, mental health, physical health and environment. "
            "The gold comes from documented mechanisms whose inputs stand in each case's text."
        ),
        cautions=(
            "This suite is fiction, written by a model. It shows nothing about real people.",
            "Its generator and its gold are public, so a system can be tuned to it.",
        ),
        published_at=date(2026, 12, 25),
        cases=tuple(
            case for split in SPLITS for domain in DOMAINS for case in _cases(split, domain, names)
        ),
    )


def _cases(split: Split, domain: Domain, names: Iterator[str]) -> Iterator[ForecastCase]:
    testing = split == "test"
    kinds = cycle(kind for kind in domain.kinds if testing or not kind.held_out)
    factors = effect_factors(SITES_PER_DOMAIN[split], Draws("factors", split, domain.name))
    for factor, count in zip(factors, cycle(CASES_PER_SITE)):
        site = make_site(next(names), FIRST_DAY[split], factor)
        for number, kind in enumerate(islice(kinds, count), start=1):
            case_id = f"{site.name.lower()}-{number}"
            unusual = testing and Draws("unusual", case_id).happens(CHANCE_OF_UNUSUAL_INPUTS)
            yield make_case(case_id, site, split, domain, kind, unusual=unusual)
