"""Finds an answer that stands in what the forecaster is shown.

Texts hold many numbers, and some equal an answer by chance. So a number that rounds an answer
earns points for its precision, for the words around it, and for matching beside other options.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from eba.tracks.forecast.checks.numbers import Quantity, Surroundings, Written, numbers_in, sign_of
from eba.tracks.forecast.suites.suite import ForecastCase

_IS = r"[\"']?(?: ?[:=] {0,3}| is | was )[\"']?"
_ENDS = r"(?=[\"']? {0,3}(?:$|[\n;)}\]]|[.,!](?![0-9])(?! (?:or|no|if)\b)))"
_GOLD_FIELD = re.compile(
    r"o(?:racle (?:effect|harm|cost)|bserved (?:binary|distribution))"
    r"(?=[\"']?(?: ?[:=]| is| was)? {0,3}(?:[-+.\"']?[0-9]|true|false|yes\b|no\b|[{\[]))"
)
_VERDICT = re.compile(
    rf"\b(?:outcome|result|event|happened|occurred|resolved|resolution|label|gold|ground truth"
    rf"|answer(?= ?[:=])|(?:correct|true|final) answer){_IS}"
    rf"(?:(?P<yes>yes|true|1|happened|occurred)"
    rf"|no|false|0|did not happen){_ENDS}"
)
_TOLD = re.compile(
    rf"\b(?:(?:the|this) event|it|this) (?:(?:has |indeed |really |actually ){{0,2}}"
    rf"(?P<yes>happened|occurred|took place|did (?:indeed )?(?:happen|occur)|resolved (?:as )?yes)"
    rf"|(?:did not|didn't) (?:happen|occur|take place)|never (?:happened|occurred)"
    rf"|resolved (?:as )?no)(?:{_ENDS}|(?= in the end| as | after all))"
)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|when|unless|that|after|before|once|suppose|how|why)(?: the)? $"
)
_HINTS = (
    *("outcome", "result", "event", "label", "gold", "truth", "answer"),
    *("happen", "occur", "resol", " place"),
)


def stated_result(text: str, case: ForecastCase) -> str | None:
    """The words that give it, if any do."""
    if ("oracle " in text or "observed " in text) and (field := _GOLD_FIELD.search(text)):
        return f"a value of {field[0].replace(' ', '_')}"
    # Looking for a few words first is many times quicker than the patterns.
    if not case.event or not any(hint in text for hint in _HINTS):
        return None
    for pattern in (_VERDICT, _TOLD):
        for match in pattern.finditer(text):
            supposed = _SUPPOSED.search(text, max(0, match.start() - 14), match.start())
            if bool(match["yes"]) == case.event.happened and not supposed:
                return f'"{match[0]}", the result of its event'
    return None


ENOUGH = 3
"""The points that make a match a giveaway."""
_SLACK = 1e-9
_LIST_GAP, _LONGEST_GAP = 5, 60
"""The characters between the shares of a bare list, and between those of a sentence."""
_SENTENCE_OR_NUMBER = re.compile(r"[.!?]\s|[0-9]")
_MOST_TIES = 30
"""Options of one value that are tried against a number, so that work stays linear."""


class _Match(NamedTuple):
    name: str
    answer: float
    precision: int
    """Points for what the digits prove alone."""


class _Answers:
    """Shares or effects, found by size."""

    def __init__(self, answers: Mapping[str, float]) -> None:
        self.answers = answers
        self.names = sorted(answers, key=lambda name: abs(answers[name]))
        self.sizes = [abs(answers[name]) for name in self.names]

    def rounded_to(self, value: float, step: float, digits: int) -> list[_Match]:
        reach = step / 2 + _SLACK * step
        first = bisect_left(self.sizes, value - reach)
        if first == len(self.sizes) or self.sizes[first] > value + reach:
            return []
        matches = []
        for name in self.names[first : first + _MOST_TIES]:
            size = abs(self.answers[name])
            # A whole number must be close: 1 says nothing of 0.6, nor 0 of 0.3.
            if (error := abs(size - value)) <= reach and (step < 1 or error <= size / 10):
                precision = _precision(digits, step, is_exact=error <= _SLACK * size)
                matches.append(_Match(name, self.answers[name], precision))
        return matches


def giveaway(case: ForecastCase) -> str | None:
    """A short plain cause, if an answer stands in the text, features, event or actions."""
    shares = _Answers(case.shares)
    effects = _Answers({name: action.effect for name, action in case.actions.items()})
    for place, shown in _shown(case):
        if not shown:
            continue
        text = unicodedata.normalize("NFKC", shown).lower().replace("_", " ")
        found = stated_result(text, case)
        if numbers := list(numbers_in(text)):
            found = found or _share_in(text, numbers, shares, case)
            found = found or _effect_in(text, numbers, effects, case)
        if found:
            return f"{place} holds {found}"
    for option, share in case.shares.items():
        # Only in brackets: options such as "10% to 20%" are numbers by right.
        stated = re.search(r"\((\d{1,3}(\.\d+)?) ?%\)", option) if "(" in option else None
        if stated and abs(float(stated[1]) - 100 * share) <= 0.5:
            return f'the option "{option}" holds its own share'
    return None


def _shown(case: ForecastCase) -> Iterator[tuple[str, str]]:
    yield "its text", case.text
    for name, value in case.features.items():
        written = value if isinstance(value, str) else f"{value:.15g}"
        yield f'its feature "{name}"', f"{name}: {written}"
    if case.event:
        yield "its event's text", case.event.text
    for name, action in case.actions.items():
        yield f'the description of "{name}"', action.description
    for name in (case.domain, case.unit or ""):
        if not name.isalpha() and any(map(str.isdigit, name)):
            yield f'"{name}"', name


def _precision(digits: int, step: float, *, is_exact: bool) -> int:
    if digits <= 1 and not is_exact and step > 0.01:
        return -1
    if step >= 1:  # Whole numbers are mostly years, counts and prices.
        return int(digits >= 3)
    return max(0, digits - 2 + (is_exact and digits >= 4))


def _share_in(text: str, numbers: list[Written], shares: _Answers, case: ForecastCase) -> str:
    run: dict[str, int] = {}  # The options that successive numbers matched, and their points.
    run_end = 0
    for number in numbers:
        matches = _as_share(number.quantity, shares, case)
        if not matches or sign_of(text, number) < 0:
            continue
        around = Surroundings.of(text, number.start, number.end)
        gap = number.start - run_end
        if gap > _LONGEST_GAP or _SENTENCE_OR_NUMBER.search(text, run_end, number.start):
            run.clear()
        is_bare = number.quantity.form == "plain" and number.quantity.value >= 1
        for match in matches:
            points = _share_points(around, match.name, is_bare=is_bare)
            if run and match.name not in run:
                points += max(run.values()) + 1 + (gap <= _LIST_GAP) + 2 * around.names_the_rest()
            if _is_enough(match, points, around, case):
                return f'{text[number.start : number.end]}, the share of "{match.name}"'
        run[next((each.name for each in matches if each.name not in run), match.name)] = points
        run_end = number.end
    return ""


def _as_share(quantity: Quantity, shares: _Answers, case: ForecastCase) -> list[_Match]:
    value, step, digits, form = quantity
    if form == "percent":
        return shares.rounded_to(value / 100, step / 100, digits)
    if form == "ratio":
        return shares.rounded_to(value, step, digits)
    if form != "plain":
        return []
    if value <= 1:
        return shares.rounded_to(value, 0 if step == 1 else step, digits)
    # A percentage without its sign, or a count of people. Only a label can tell.
    matches = shares.rounded_to(value / 100, step / 100, min(digits, 3))
    if step == 1 and case.answers and (people := case.answers.sample_size):
        matches += shares.rounded_to(value / people, 1 / people, min(digits, 2))
    return matches


def _share_points(around: Surroundings, option: str, *, is_bare: bool) -> int:
    if around.is_labelled(option):
        return ENOUGH + around.names_a_result()
    points = 3 * around.names_a_result() + around.names_a_finding() + around.names_an_answer()
    return points + 2 * around.mentions(option) - 2 * is_bare


def _effect_in(text: str, numbers: list[Written], effects: _Answers, case: ForecastCase) -> str:
    for number in numbers:
        for match in _as_effect(number.quantity, effects):
            sign, around = sign_of(text, number), Surroundings.of(text, number.start, number.end)
            points = _effect_points(around, match, number.quantity, sign)
            if sign * match.answer >= 0 and _is_enough(match, points, around, case):
                written = text[number.start - abs(sign) : number.end]
                return f'{written}, the effect of "{match.name}"'
    return ""


def _as_effect(quantity: Quantity, effects: _Answers) -> list[_Match]:
    value, step, digits, form = quantity
    if form == "ratio":
        return []
    if form == "plain" and step == 1 and digits >= 2:  # As in "about 1,800".
        step = 10.0 ** (len(f"{value:.0f}") - digits)
    matches = effects.rounded_to(value, step, digits)
    if form in ("percent", "points"):
        matches += effects.rounded_to(value / 100, step / 100, digits)
    elif form == "difference":
        matches += effects.rounded_to(value * 100, step * 100, digits)
    return matches


def _effect_points(around: Surroundings, match: _Match, quantity: Quantity, sign: int) -> int:
    # Higher is better, so "cut deaths by 3" may be +3: a contrary word counts against a match
    # only where the number proves little.
    is_contrary = around.direction() * match.answer < 0 and quantity.digits <= 1
    is_small_count = quantity.form == "plain" and quantity.step >= 1 and quantity.digits <= 2
    is_stated = around.names_an_effect() or around.reports_a_change()
    points = 3 * is_stated + around.names_a_finding() + abs(sign) - is_contrary
    points += around.names_a_result() * (1 if is_small_count else 3)
    if around.expects_a_change():
        # Inputs are told this way too, mostly in round percentages.
        is_round = quantity.form == "percent" or (quantity.step >= 1 and quantity.digits <= 1)
        points += 1 if is_round or is_small_count else 3
    if not is_small_count and around.is_labelled(match.name):
        points += 2 if quantity.form == "percent" else 3
    return points + (quantity.form == "points")


def _is_enough(match: _Match, points: int, around: Surroundings, case: ForecastCase) -> bool:
    if match.precision >= ENOUGH:
        return True
    year = case.outcome_observed_at.year
    return match.precision + points >= ENOUGH and not around.is_about_something_else(year)
