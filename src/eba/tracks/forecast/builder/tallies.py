"""Reads answers that are already counted: a row for each option, or a column for each."""

import math
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.tracks.forecast.builder.answers import (
    MultiSelectOptions,
    answers_in,
    either_flag,
    says_several,
    yes_or_no,
)
from eba.tracks.forecast.builder.cases import (
    Describer,
    Wave,
    in_order,
    name_of,
    rows_by_wave,
    wave_case,
)
from eba.tracks.forecast.builder.row_log import Faulty, NoGold, Rows
from eba.tracks.forecast.builder.source import NOT_GIVEN, Source, normalised
from eba.tracks.forecast.suites.suite import MOST_ROUNDING, ForecastCase, rounding_allowed

_EXACT = 1e-9
CLEARLY_SEVERAL = 1.1
"""More answers per person than this cannot come from rounding."""
_EFFECTIVE = re.compile(r"(?i)eff|kish|\bess\b")
_ON_A_SCALE = re.compile(
    r"(?i)(yes|no|0|true|(un)?checked|(not )?(mentioned|selected)|(dis)?(agree|approve))$"
    r"|(strongly|somewhat|very|fairly)\b"
)


@dataclass(frozen=True)
class Tally:
    wave: Wave
    rows: Rows
    amounts: dict[str, float]
    sample_size: float | None
    codes: frozenset[str]
    """The options that are declared to be no answer."""


def tally_cases(source: Source) -> Iterator[ForecastCase]:
    describer, tallies = Describer(source), list(_tallies(source))
    whole = _whole(source, tallies) if source.recipe.share else None
    declared, by_question = MultiSelectOptions(source.recipe), dict[tuple[str, ...], list[Tally]]()
    for tally in tallies:
        by_question.setdefault(tally.wave.question, []).append(tally)
    for question, own in by_question.items():
        several = declared.allows_several(question[0], name_of(question))
        if several is None:
            several = _shows_several(source, describer, own) or None
        for tally in own:
            with source.log.trying(tally.rows):
                if several:
                    yield from _each_option(source, describer, tally, whole)
                else:
                    yield _as_one(source, describer, tally, whole, is_declared=several is False)
    declared.check_names()


def _as_one(
    source: Source, describer: Describer, tally: Tally, whole: int | None, *, is_declared: bool
) -> ForecastCase:
    if whole:
        amounts, size, remark = _from_shares(source, tally, whole, is_declared)
    else:
        amounts, size, remark = _from_counts(source, tally, is_declared)
    kept = {option: amount for option, amount in amounts.items() if option not in tally.codes}
    if not (total := math.fsum(kept.values())):
        raise NoGold("nobody answered")
    size = size and size * total / math.fsum(amounts.values())
    shares = {option: amount / total for option, amount in kept.items()}
    case = wave_case(source, describer, tally.wave, tally.rows, shares, size)
    if remark:
        source.log.remark(remark, tally.rows)
    return case


def _each_option(
    source: Source, describer: Describer, tally: Tally, whole: int | None
) -> list[ForecastCase]:
    if not (base := whole or tally.sample_size):
        raise Faulty(
            f"with several answers allowed, counts need {flag('sample_size')}; "
            f"or give {flag('single')}"
        )
    # Those who gave no answer chose no option, and are not among those who answered.
    answered = base - sum(tally.amounts[code] for code in tally.codes)
    amounts = {option: each for option, each in tally.amounts.items() if option not in tally.codes}
    if answered <= 0 or max(amounts.values(), default=0) > answered * (1 + _EXACT):
        raise Faulty("more people chose an option than answered")
    size = tally.sample_size and tally.sample_size * answered / base
    return [
        wave_case(
            source,
            describer,
            tally.wave._replace(option=option),
            tally.rows,
            yes_or_no(min(1, amount / answered)),
            size,
        )
        for option, amount in amounts.items()
    ]


def _shows_several(source: Source, describer: Describer, tallies: Sequence[Tally]) -> bool:
    """Whether its wording says so, or every wave has far more answers than people."""
    first, recipe = tallies[0], source.recipe
    # One box of a list, with its yes and no, keeps the wording of the whole list.
    if any(_ON_A_SCALE.match(option) for tally in tallies for option in tally.amounts):
        return False
    with suppress(Faulty):
        texts = describer.values(recipe.text, first.rows, first.wave.question[0])
        if says_several(*first.wave.question, *texts.values()):
            return True
    return bool(recipe.count) and all(
        _answers_per_person(source, tally) >= CLEARLY_SEVERAL
        and all(count.is_integer() for count in tally.amounts.values())
        for tally in tallies
    )


def _answers_per_person(source: Source, tally: Tally) -> float:
    """1 where the counts and the sample size are not of the same thing, as with weights."""
    size, counts = tally.sample_size, tally.amounts.values()
    is_plain = size and size.is_integer() and not _EFFECTIVE.search(source.recipe.sample_size or "")
    if not (size and is_plain) or max(counts) > size:
        return 1
    ratio = math.fsum(counts) / size
    is_weighted = not all(count.is_integer() for count in counts)
    rounding = MOST_ROUNDING if is_weighted else len(counts) / 2 / size
    return 1 if abs(ratio - 1) <= rounding else ratio


def _tallies(source: Source) -> Iterator[Tally]:
    recipe, table = source.recipe, source.table
    columns = {
        c: table.numbers(c, percent=bool(recipe.share)).tolist() for c in recipe.gold_columns
    }
    sizes = table.numbers(recipe.sample_size).tolist() if recipe.sample_size else None
    for column in filter(None, (*recipe.count, recipe.sample_size)):
        _refuse_thousands_as_decimals(source, column)
    waves = rows_by_wave(source, source.rows)
    if recipe.option:
        # To skip one option's row would change the shares of the others in its case.
        source.log.refuse_faults("Fill these cells in, so that each row has its case.")
    options, codes = _options(source, recipe.option, waves) if recipe.option else (None, set())
    for wave, rows in waves.items():
        with source.log.trying(rows):
            if options is None:
                amounts = _from_wide_table(columns, rows)
            else:
                amounts = _from_long_table(options, columns[recipe.gold_columns[0]], rows)
            if any(amount < 0 for amount in amounts.values()):
                raise Faulty("a count or share is negative")
            if any(map(math.isnan, amounts.values())):
                raise NoGold("a count or share is blank, which is not zero")
            size = _sample_size(sizes, rows) if sizes else None
            if options is None:
                source.log.leave_out("it repeats an earlier row", rows[1:])
            coded = frozenset(options[row] for row in rows if row in codes) if options else ()
            source.log.leave_out("its option is no answer", codes.intersection(rows))
            own = rows[:1] if options is None else rows
            yield Tally(wave, own, amounts, size, frozenset(coded))


def _refuse_thousands_as_decimals(source: Source, column: str) -> None:
    """Elsewhere 1.200 in a comma-separated file is 1.2, but of people it is more likely 1200."""
    texts, numbers = source.texts(column), source.table.numbers(column)
    marked = [row for row, text in enumerate(texts) if re.search(r"\d[.,]\d", text)]
    is_doubtful = all(
        re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", texts[row]) and numbers[row] < 1000 for row in marked
    )
    if marked and is_doubtful and not source.recipe.decimal:
        raise EbaError(
            f"{quoted(texts[marked[0]])} could have a decimal mark or a thousands separator",
            file=source.recipe.table,
            place=f"{source.table.place(marked[0])}, column {quoted(column)}",
            remedy=f"Say which is the decimal mark, "
            f"with {flag('decimal', '.')} or {flag('decimal', ',')}",
        )


def _options(
    source: Source, column: str, waves: Mapping[Wave, Rows]
) -> tuple[dict[int, str], set[int]]:
    """Each row's option, spelled alike in all waves of its question, and the rows of codes."""
    texts, questions = source.raw.texts(column), dict[tuple[str, ...], list[Rows]]()
    for wave, rows in waves.items():
        questions.setdefault(wave.question, []).append(rows)
    options, codes = dict[int, str](), set[int]()
    for question, own in questions.items():
        every = [row for rows in own for row in rows]
        # In a table of results, a row for "Don't know" is a real option, not a missing code.
        answers = answers_in(source, column, every, question[0], keep_words=True)
        options |= {row: answers.get(row, texts[row]) for row in every}
        codes |= set(every) - answers.keys()
        offered = set(answers.values())
        for rows in own:
            if {answers[row] for row in rows if row in answers} != offered:
                source.log.remark("the case lacks an option that its question has elsewhere", rows)
    for text in sorted(NOT_GIVEN.intersection(options.values()) - {""}):
        source.log.notes.append(f"{quoted(text)} counts as an option; --where can drop it.")
    return options, codes


def _from_wide_table(columns: Mapping[str, Sequence[float]], rows: Rows) -> dict[str, float]:
    if any(len({repr(values[row]) for row in rows}) > 1 for values in columns.values()):
        raise Faulty(f"one question, population and date has different results; {_tell_apart()}")
    return {option: values[rows[0]] for option, values in columns.items()}


def _from_long_table(
    options: Mapping[int, str], values: Sequence[float], rows: Rows
) -> dict[str, float]:
    amounts = {}
    for row in rows:
        if not options[row]:
            raise Faulty("an option is blank")
        if options[row] in amounts:
            raise Faulty(
                f"the option {quoted(options[row])} stands twice in a case; {_tell_apart()}"
            )
        amounts[options[row]] = values[row]
    return {option: amounts[option] for option in in_order(amounts)}


def _tell_apart() -> str:
    by, day, question = flag("by"), flag("date"), flag("question")
    return f"{by}, {day} or another {question} can tell them apart"


def _sample_size(sizes: Sequence[float], rows: Rows) -> float | None:
    given = {sizes[row] for row in rows if not math.isnan(sizes[row])}
    if len(given) > 1:
        raise Faulty(f"one case has several sample sizes; {_tell_apart()}")
    if any(size < 1 for size in given):
        raise Faulty("the sample size is below 1")
    return next(iter(given), None)


def _from_counts(
    source: Source, tally: Tally, is_declared: bool
) -> tuple[dict[str, float], float | None, str]:
    ratio = 1 if is_declared else _answers_per_person(source, tally)
    if ratio > 1:
        flags = either_flag(tally.wave.question)
        raise Faulty(f"the counts total {ratio:.0%} of the sample size; give {flags}")
    if tally.sample_size is not None:
        fewer = "counts that fall short of the sample are shares of their total; see --multiple"
        return tally.amounts, tally.sample_size, fewer * (ratio < 1)
    if all(count.is_integer() for count in tally.amounts.values()):
        return tally.amounts, sum(tally.amounts.values()), ""
    return tally.amounts, None, "counts that are not whole give no sample size; see --sample-size"


def _whole(source: Source, tallies: Sequence[Tally]) -> int:
    """1 or 100, for the whole table, so that a row on the other scale shows as a fault."""
    if any("%" in text for column in source.recipe.share for text in source.texts(column)):
        return 1
    if source.recipe.out_of:
        return int(source.recipe.out_of)
    totals = [sum(tally.amounts.values()) for tally in tallies]
    # The fractions of a question that allows several answers may total far more than 1.
    largest = [max(tally.amounts.values()) for tally in tallies]
    is_large = totals and statistics.median(totals) > 1.5 and statistics.median(largest) > 1
    whole = 100 if is_large else 1
    source.log.notes.append(f"Shares are read as parts of {whole}; --out-of changes that.")
    return whole


def _from_shares(
    source: Source, tally: Tally, whole: int, is_declared: bool
) -> tuple[dict[str, float], float | None, str]:
    recipe, size = source.recipe, tally.sample_size
    shares = {option: amount / whole for option, amount in tally.amounts.items()}
    total = math.fsum(shares.values())
    is_fraction = whole == 100 and 0 < total * whole <= 1 + MOST_ROUNDING and not recipe.out_of
    if max(shares.values()) > 1 or is_fraction:
        raise Faulty(f"the shares do not look like parts of {whole}, as the table is read")
    if recipe.remainder:
        if normalised(recipe.remainder) in map(normalised, shares):
            raise Faulty(
                f"{flag('remainder', placeholder=quoted(recipe.remainder))} is an option already; "
                "read it in one way"
            )
        rest = max(0.0, round(1 - total, 12))
        shares[recipe.remainder] = rest
        if rest:
            return shares, size, f"what the shares leave over goes to {quoted(recipe.remainder)}"
    if not total or abs(total - 1) < _EXACT:
        return shares, size, ""
    if abs(total - 1) < rounding_allowed(len(tally.amounts)) + _EXACT:
        return shares, size, "shares that miss their total by rounding are rescaled"
    if total > 1 and not is_declared and (total >= CLEARLY_SEVERAL or not recipe.rescale):
        flags = either_flag(tally.wave.question)
        raise Faulty(f"the shares total {total:.1%}; give {flags} with {flag('rescale')}")
    if recipe.rescale:
        # The shares are now of those who chose a listed option, and these are fewer.
        return shares, size and size * min(total, 1), "shares are rescaled, as --rescale asks"
    remainder, rescale = flag("remainder", placeholder="NAME"), flag("rescale")
    remedy = f"{remainder} or {rescale} settles that" if total < 1 else f"{rescale} allows that"
    raise Faulty(f"the shares total {total:.1%}; {remedy}")
