"""Counts people's answers: a column for each question, or a row for each answer."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.tracks.forecast.builder import multi_select
from eba.tracks.forecast.builder.answers import (
    MultiSelectOptions,
    answers_in,
    either_flag,
    says_several,
    values_in,
)
from eba.tracks.forecast.builder.cases import (
    Describer,
    Wave,
    in_order,
    name_of,
    rows_by_wave,
    wave_case,
)
from eba.tracks.forecast.builder.multi_select import split_cells
from eba.tracks.forecast.builder.row_log import Faulty, NoGold, Rows
from eba.tracks.forecast.builder.source import (
    LIKE_A_PERSON,
    Source,
    normalised,
    usual_spellings,
)
from eba.tracks.forecast.suites.suite import ForecastCase

MOST_OPTIONS = 60
"""More are likely free text or ids, which would carry single people into the suite."""

Waves = Mapping[Wave, Rows]
_YES_OR_NO = ("no", "yes")


@dataclass(frozen=True)
class Item:
    """What becomes one case in each wave: a question, or one option of one that allows several."""

    question: tuple[str, ...]
    waves: Waves
    answers: Mapping[int, str]
    """By row: one for each person who answered."""
    wording: str = ""
    option: str = ""


def response_cases(source: Source) -> Iterator[ForecastCase]:
    describer, weights = Describer(source), _weights(source)
    waves = rows_by_wave(source, _rows_with_population(source, weights))
    declared = MultiSelectOptions(source.recipe)
    for item in (_from_long_table if source.recipe.question else _from_wide_table)(
        source, waves, declared
    ):
        options = _YES_OR_NO if item.option else in_order(set(item.answers.values()))
        for wave, all_rows in item.waves.items():
            if not (rows := [row for row in all_rows if row in item.answers]):
                continue
            with source.log.trying(rows):
                _refuse_free_text(item.question, len(options))
                shares, size = _tally([(item.answers[row], weights[row]) for row in rows], options)
                asked = wave._replace(question=item.question, option=item.option)
                yield wave_case(source, describer, asked, rows, shares, size, item.wording)
    declared.check_names()


def _weights(source: Source) -> list[float]:
    if not (column := source.recipe.weight):
        return [1.0] * len(source.table)
    source.log.notes.append("Shares are weighted, and sample sizes are Kish's effective sizes.")
    weights: list[float] = source.numbers(column).tolist()
    return weights


def _rows_with_population(source: Source, weights: Sequence[float]) -> Iterator[int]:
    """A row with a blank population, such as no age, is left out and is not a fault."""
    for column in source.recipe.by:
        source.codes.check(source.kept, column)
    for row in source.rows:
        with source.log.trying([row]):
            for column in source.recipe.by:
                if source.texts(column)[row] in source.blanks(column):
                    raise NoGold(f"{quoted(column)} is blank")
            if not weights[row] >= 0:
                raise Faulty("the weight is blank or negative")
            if source.recipe.person:
                source.key([source.recipe.person], row)
            yield row


def _from_long_table(source: Source, waves: Waves, declared: MultiSelectOptions) -> Iterator[Item]:
    """A table with a row for each answer."""
    (column,) = source.recipe.response
    by_question: dict[tuple[str, ...], dict[Wave, Rows]] = {}
    for wave, rows in waves.items():
        by_question.setdefault(wave.question, {})[wave] = rows
    for question, own in by_question.items():
        answers = answers_in(source, column, _all_rows(own), question[0])
        wording = source.dictionary.wording(question[0])
        several = declared.allows_several(question[0], name_of(question), column)
        yield from _items(source, Item(question, own, answers, wording), column, several)


def _from_wide_table(source: Source, waves: Waves, declared: MultiSelectOptions) -> Iterator[Item]:
    """A table with a column for each question, or for each tick box."""
    table, rows = source.table, _all_rows(waves)
    if not rows:
        return
    columns = source.recipe.response
    boxes = [multi_select.box_of(c, table.description(c), source.dictionary) for c in columns]
    several = {box.column: declared.allows_several(box.column, box.question) for box in boxes}
    boxes = [box for box in boxes if several[box.column] is not False]
    values = {column: values_in(source, column, rows) for column in columns}
    known = [*source.expanded, *(box.question for box in boxes if several[box.column])]
    lists = list(multi_select.lists_among(boxes, values, known))
    for own in lists:
        yield from _boxes(source, waves, own)
    in_lists = {box.column for own in lists for box in own}
    for column in (each for each in columns if each not in in_lists):
        wording = source.dictionary.wording(column) or table.description(column)
        answers = answers_in(source, column, rows, column)
        item = Item((column,), waves, answers, multi_select.without_choice_suffix(wording))
        yield from _items(source, item, column, several[column])


def _boxes(source: Source, waves: Waves, boxes: Sequence[multi_select.Box]) -> Iterator[Item]:
    rows, question = _all_rows(waves), boxes[0].question
    answers = [answers_in(source, box.column, rows, box.column) for box in boxes]
    ticks = list(multi_select.ticks_in(answers, source.recipe.blank_is_none))
    answered = set().union(*ticks)
    source.log.leave_out(f"no answer in {quoted(question)}", (r for r in rows if r not in answered))
    if len(boxes) > 1:
        none = answered - {row for own in ticks for row, is_ticked in own.items() if is_ticked}
        source.log.remark(f"no box of {quoted(question)} is ticked, which counts as no", none)
    for box, own, read in zip(boxes, ticks, answers, strict=True):
        said = {row: _YES_OR_NO[is_ticked] for row, is_ticked in own.items()}
        # Where the column is known by a number, a tick may be written as the option's name.
        words = {text for text in set(read.values()) if text and not multi_select.is_flag(text)}
        is_named = box.option.isdigit() and len(words) == 1 and not min(words).isdigit()
        option = min(words) if is_named else box.option
        name = box.column if source.describes(box.column) else question
        yield Item((name,), waves, said, box.wording, option)


def _items(source: Source, item: Item, column: str, several: bool | None) -> Iterator[Item]:
    """`item` has each row's answer as it was read. `several` is what the user declared."""
    cells = set(item.answers.values()) - {""}
    lists, evidence = split_cells(cells, bool(several))
    # The wording alone is not enough: one box of a list, with its yes and no, has it too.
    has_lists = any(len(own) > 1 for own in lists.values())
    if several is None and has_lists and says_several(*item.question, item.wording):
        several = True
    if several is None and evidence != "none":
        if evidence == "doubtful" or _holds_decimals(source, column):
            if len({part for own in lists.values() for part in own}) <= MOST_OPTIONS:
                example = min(cell for cell, own in lists.items() if len(own) > 1)
                raise _doubt(source, item, f"has cells such as {quoted(example)}")
        else:
            several = True
    # With a row for each answer, a comma is part of an option unless it shows otherwise.
    if not several or (evidence == "none" and source.recipe.person):
        lists = {cell: [cell] for cell in cells}
    usual = usual_spellings((part for own in lists.values() for part in own), source.log)
    dropped = set(map(normalised, source.codes.missing_values(item.question[0]))) if several else ()
    options = {
        c: {usual[p] for p in own if normalised(p) not in dropped} for c, own in lists.items()
    }
    chosen = _by_person(source, item, {**options, "": set()}, several)
    if several is None and any(len(own) > 1 for own in chosen.values()):
        several = True
    if not (several and source.recipe.blank_is_none):
        chosen = {row: own for row, own in chosen.items() if own}
    blank = (row for row in _all_rows(item.waves) if not (item.answers.get(row) or row in chosen))
    source.log.leave_out(f"no answer in {quoted(column)}", blank)
    if not several:
        said = {row: next(iter(own)) for row, own in chosen.items()}
        yield Item(item.question, item.waves, said, item.wording)
        return
    with source.log.trying(list(chosen)):
        _refuse_free_text(item.question, len(names := set().union(*chosen.values())))
        for option in in_order(names):
            said = {row: _YES_OR_NO[option in own] for row, own in chosen.items()}
            yield Item(item.question, item.waves, said, item.wording, option)


def _by_person(
    source: Source, item: Item, options: Mapping[str, set[str]], several: bool | None
) -> dict[int, set[str]]:
    """What each person chose, under the first of their rows."""
    if not (person := source.recipe.person):
        if several is not False and (column := _likely_person(source, item)):
            person_flag = flag("person", placeholder=quoted(column))
            remedy = f"If it names people, give {person_flag}. If not, give {flag('single', '*')}."
            cause = f"{quoted(name_of(item.question))} has several rows for one {quoted(column)}"
            raise EbaError(cause, file=source.recipe.table, remedy=remedy)
        return {row: options[text] for row, text in item.answers.items()}
    chosen: dict[int, set[str]] = {}
    for rows in _rows_of_people(source.texts(person), item):
        with source.log.trying(rows):
            own = set().union(*(options[item.answers[row]] for row in rows))
            if several is False and len(own) > 1:
                raise Faulty(f"one person has several answers to {quoted(name_of(item.question))}")
            chosen[rows[0]] = own
    return chosen


def _rows_of_people(ids: Sequence[str], item: Item) -> Iterator[list[int]]:
    for rows in item.waves.values():
        by_id: dict[str, list[int]] = {}
        for row in rows:
            if row in item.answers:
                by_id.setdefault(ids[row], []).append(row)
        yield from by_id.values()


def _likely_person(source: Source, item: Item) -> str | None:
    """A column of ids under which rows recur, but never with the same answer."""
    if len(source.recipe.response) > 1:
        return None
    keys = (*source.recipe.question, *source.recipe.by, *source.recipe.response)
    for column in (each for each in LIKE_A_PERSON if each in source.table and each not in keys):
        people = list(_rows_of_people(source.texts(column), item))
        all_differ = all(len({item.answers[row] for row in own}) == len(own) for own in people)
        if all_differ and len(item.waves) < len(people) < len(item.answers):
            return column
    return None


def _holds_decimals(source: Source, column: str) -> bool:
    with suppress(EbaError):
        return source.table.codes(column) is None and bool(source.table.numbers(column).size)
    return False


def _doubt(source: Source, item: Item, sign: str) -> EbaError:
    cause = f"{quoted(name_of(item.question))} {sign}, which may be one answer or several"
    return EbaError(cause, file=source.recipe.table, remedy=f"Give {either_flag(item.question)}.")


def _refuse_free_text(question: Sequence[str], options: int) -> None:
    if options > MOST_OPTIONS:
        name = quoted(name_of(question))
        raise Faulty(f"{name} has {options:,} different answers, like free text")


def _all_rows(waves: Waves) -> list[int]:
    return [row for rows in waves.values() for row in rows]


def _tally(
    answers: Sequence[tuple[str, float]], options: Sequence[str]
) -> tuple[dict[str, float], float]:
    """Each option's share, and the effective size (Kish 1965), which unweighted is the count."""
    if not (largest := max(weight for _, weight in answers)):
        raise NoGold("every weight is zero")
    by_option: dict[str, list[float]] = {option: [] for option in options}
    for answer, weight in answers:
        by_option[answer].append(weight / largest)
    weights = [weight for own in by_option.values() for weight in own]
    total = math.fsum(weights)
    shares = {option: math.fsum(own) / total for option, own in by_option.items()}
    return shares, total**2 / math.fsum(weight**2 for weight in weights)
