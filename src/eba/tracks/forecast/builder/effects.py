"""Makes a case of each row of a table of study effects."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping

from eba.core.hashing import digest
from eba.files.decoding import quoted
from eba.files.missing_codes import SIGNED
from eba.tracks.forecast.builder.cases import Describer, slug, valid_case
from eba.tracks.forecast.builder.options import Recipe
from eba.tracks.forecast.builder.row_log import Faulty, NoGold
from eba.tracks.forecast.builder.source import Source
from eba.tracks.forecast.suites.suite import NO_ACTION, ForecastCase

ACTION = "INTERVENTION"
WORDS_IN_A_CATEGORY = 3
ROWS_IN_A_CATEGORY = 4
_AMOUNTS = ("effect", "se", "variance", "harm", "cost", "divide_by")
_SIGN_REVERSED = "Lower is better, so the effect is how far the outcome falls."


def effect_cases(source: Source) -> Iterator[ForecastCase]:
    recipe, log = source.recipe, source.log
    describer = Describer(source, as_features=list(_categories(source)))
    columns = {name: getattr(recipe, name) for name in _AMOUNTS if getattr(recipe, name)}
    numbers = {name: source.numbers(column, SIGNED).tolist() for name, column in columns.items()}
    for name, own in numbers.items():
        if known := [own[row] for row in source.rows if not math.isnan(own[row])]:
            log.ranges[columns[name]] = min(known), max(known)
    ids = Counter(source.texts(recipe.id)[row] for row in source.rows) if recipe.id else Counter()
    seen: set[str] = set()
    log.notes += _notes(recipe)
    for row in source.rows:
        with log.trying([row]):
            given = {name: own[row] for name, own in numbers.items() if not math.isnan(own[row])}
            case = _case(source, describer, row, _gold(recipe, given))
            if ids[case.case_id] > 1:
                raise Faulty(f"the id {quoted(case.case_id)} is not unique")
            for name in sorted(columns.keys() - given.keys()):
                log.remark(f"{quoted(columns[name])} is blank, and stays unknown", [row])
            if repr(case) in seen:
                log.remark("it equals an earlier case, gold included, and is kept", [row])
            seen.add(repr(case))
            yield case


def _categories(source: Source) -> Iterator[str]:
    """Text columns that hold a few labels. As text, they would make the studies near-copies."""
    for column in source.recipe.text:
        values = {source.texts(column)[row] for row in source.rows}
        is_short = statistics.median(len(value.split()) for value in values) <= WORDS_IN_A_CATEGORY
        if is_short and len(values) * ROWS_IN_A_CATEGORY <= len(source.rows):
            source.log.notes.append(f"{quoted(column)} holds categories, so it is a feature.")
            yield column


def _notes(recipe: Recipe) -> Iterator[str]:
    if recipe.better == "lower":
        yield "The effects' signs are reversed, since in a suite higher is better."
    else:
        yield "A higher effect counts as better. If it is not, give --better lower."
    if not recipe.group:
        yield (
            "Only rows that are described alike share a group. If a study has several rows, name "
            "it with --group, or intervals will be too narrow."
        )


def _gold(recipe: Recipe, given: Mapping[str, float]) -> dict[str, float]:
    if "effect" not in given:
        raise NoGold("the effect is blank")
    if recipe.divide_by and "divide_by" not in given:
        raise NoGold(f"{quoted(recipe.divide_by)} is blank")
    for name, amount in given.items():
        if name in ("se", "variance", "divide_by") and amount <= 0:
            raise Faulty(f"{quoted(getattr(recipe, name))} must be above zero")
        if name in ("harm", "cost") and amount < 0:
            raise Faulty(f"{quoted(getattr(recipe, name))} must not be negative")
    gold = dict(given)
    divisor = gold.pop("divide_by", 1)
    if "variance" in gold:
        gold["se"] = math.sqrt(gold.pop("variance"))
    if recipe.better == "lower":
        gold["effect"] = 0.0 - gold["effect"]
    return {name: amount / divisor for name, amount in gold.items()}


def _case(
    source: Source, describer: Describer, row: int, gold: Mapping[str, float]
) -> ForecastCase:
    recipe, rows = source.recipe, [row]
    facts = describer.facts(rows, source.day(row))
    if not (facts["text"] or facts["features"]):
        raise Faulty("its text and features are all blank")
    action = describer.column_or_fixed(recipe.action, rows) if recipe.action else ACTION
    unit = " / ".join(filter(None, (recipe.effect, recipe.divide_by)))
    group = facts["group_id"] or "study-" + digest(facts["text"] or facts["features"])[:10]
    shown = digest([facts["text"], facts["features"], action, str(facts["outcome_observed_at"])])
    description = _SIGN_REVERSED if recipe.better == "lower" else ""
    fields = {
        **facts,
        "case_id": source.key([recipe.id], row)[0] if recipe.id else f"{slug(group)}-{shown[:6]}",
        "group_id": group,
        "aliases": tuple(describer.values(recipe.alias, rows).values()),
        "unit": describer.column_or_fixed(recipe.unit, rows) if recipe.unit else unit,
        "actions": {action: {"description": description, **gold}},
        "allowed_actions": (NO_ACTION, action),
    }
    return valid_case(fields)
