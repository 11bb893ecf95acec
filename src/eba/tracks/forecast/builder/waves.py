"""A wave is one question, put to one population, on one date. Each becomes a case."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from eba.files.decoding import quoted
from eba.tracks.forecast.builder.drafts import Describer, Draft, drafted, name_of, slug
from eba.tracks.forecast.builder.ledger import Faulty, NoGold, Reading, Rows
from eba.tracks.forecast.builder.source import Source, usual_spellings

SMALL_SAMPLE = 30


class Wave(NamedTuple):
    question: tuple[str, ...]
    population: tuple[str, ...]
    day: date
    option: str = ""
    """Of a question that allows several answers: the one that this case is about."""


def rows_by_wave(source: Source, rows: Iterable[int]) -> dict[Wave, list[int]]:
    columns, asked = [*source.recipe.question, *source.recipe.by], len(source.recipe.question)
    keyed = []
    for row in rows:
        with source.ledger.trying([row]):
            keyed.append((row, source.key(columns, row), source.day(row)))
    spellings = [
        usual_spellings((key[index] for _, key, _ in keyed), source.ledger)
        for index in range(len(columns))
    ]
    waves: dict[Wave, list[int]] = {}
    for row, key, day in keyed:
        usual = tuple(map(dict.__getitem__, spellings, key))
        waves.setdefault(Wave(usual[:asked], usual[asked:], day), []).append(row)
    return waves


def wave_draft(
    source: Source,
    describer: Describer,
    wave: Wave,
    rows: Rows,
    shares: Mapping[str, float],
    sample_size: float | None,
    wording: str = "",
) -> Draft:
    recipe = source.recipe
    if len(shares) < 2:
        raise Faulty(f"{quoted(name_of(wave.question))} has only one option")
    size = None if sample_size is None else max(1, round(sample_size))
    if recipe.min_sample and size is not None and size < recipe.min_sample:
        raise NoGold("the sample is smaller than --min-sample")
    facts = describer.facts(rows, wave.day, wave.question[0])
    if recipe.text and not facts["text"]:
        source.ledger.remark("the text is blank, so the question's name stands for it", rows)
    population = dict(zip(recipe.by, wave.population, strict=True))
    when = [wave.day.isoformat().removesuffix("-01-01")] if recipe.date else []
    text = facts["text"] or wording or "\n".join(wave.question)
    option = (wave.option,) if wave.option else ()
    names = wave.question + option + wave.population
    fields = {
        **facts,
        "case_id": "-".join([*map(slug, names), *when]),
        "group_id": facts["group_id"] or name_of(wave.question),
        "series": name_of(names),
        "text": f"{text} [{wave.option}]" if wave.option else text,
        "features": {**population, **facts["features"]},
        "subgroups": {**population, **facts["subgroups"]},
        "answers": {"shares": dict(shares), "sample_size": size},
    }
    draft = drafted(fields, rows)
    read = source.ledger.questions.setdefault(name_of(wave.question), Reading(text, bool(option)))
    read.values.update(dict.fromkeys(option or shares))
    if size is not None and size < SMALL_SAMPLE:
        source.ledger.remark(
            f"a sample under {SMALL_SAMPLE} is noisy, and may reveal what one person said; "
            "--min-sample leaves it out",
            rows,
        )
    return draft


def in_order(options: Iterable[str]) -> list[str]:
    """Alphabetical, with 2 before 10. The table's order may be by count, which would tell."""
    return sorted(options, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name), name))
