"""Makes a case of some rows: its text, features, labels, dates and id."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple, TypedDict, TypeVar

from pydantic import ValidationError

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.files.decoding import quoted
from eba.files.validation import faults_in
from eba.tracks.forecast.builder.row_log import Faulty, NoGold, QuestionRead, Rows
from eba.tracks.forecast.builder.source import NOT_GIVEN, Source, usual_spellings
from eba.tracks.forecast.suites.files import CASE
from eba.tracks.forecast.suites.suite import ForecastCase, Origin, Split

LONGEST_SLUG = 40
LONGEST_NAME = 200
SMALL_SAMPLE = 30


T = TypeVar("T", bound=Hashable)


class Facts(TypedDict):
    """The fields of a `ForecastCase` that all kinds of table give alike."""

    group_id: str
    domain: str
    split: Split
    origin: Origin
    text: str
    features: dict[str, float | str]
    subgroups: dict[str, str]
    source_published_at: date | None
    knowledge_cutoff: date
    outcome_observed_at: date
    rights: str
    citation: str | None


class Describer:
    """Reads a case's text, features and labels from its rows, which must agree."""

    def __init__(self, source: Source, as_features: Sequence[str] = ()) -> None:
        """`as_features` are columns of --text that are better shown as features."""
        self._source, self._recipe = source, source.recipe
        self._texts = [column for column in source.recipe.text if column not in as_features]
        self._features = [*as_features, *source.recipe.feature]
        self._feature_values = cache(self._read_feature)

    def facts(self, rows: Rows, day: date, question: str = "") -> Facts:
        recipe = self._recipe
        texts = self.values(self._texts, rows, question)
        lines = [
            f"{column}: {text}" if len(self._texts) > 1 else text for column, text in texts.items()
        ]
        features = {
            column: self._agreed(column, self._feature_values(column), rows, question)
            for column in self._features
        }
        group = self.values(recipe.group, rows, question)
        if blank := [column for column in recipe.group if column not in group]:
            raise Faulty(f"{quoted(blank[0])} is blank")
        citation = self.values([recipe.citation], rows, question) if recipe.citation else {}
        return {
            "group_id": name_of(group.values()),
            "domain": self.column_or_fixed(recipe.domain, rows, question),
            "split": "test",  # Chosen once all cases are known.
            "origin": recipe.origin,
            "text": "\n".join(lines),
            "features": {name: value for name, value in features.items() if value is not None},
            "subgroups": self.values(recipe.subgroup, rows, question),
            "source_published_at": self._source_date(rows, day),
            "knowledge_cutoff": day - timedelta(days=1),
            "outcome_observed_at": day,
            "rights": self.column_or_fixed(recipe.rights, rows, question),
            "citation": next(iter(citation.values()), None),
        }

    def values(self, columns: Sequence[str], rows: Rows, question: str = "") -> dict[str, str]:
        """The case's value in each of these columns, unless it is blank."""
        found = {c: self._agreed(c, self._source.texts(c), rows, question) for c in columns}
        return {column: value for column, value in found.items() if value is not None}

    def column_or_fixed(self, name: str, rows: Rows, question: str = "") -> str:
        if name not in self._source:
            return name
        if not (found := self.values([name], rows, question)):
            raise Faulty(f"{quoted(name)} is blank")
        return found[name]

    def _agreed(
        self, column: str, values: Sequence[T | None], rows: Rows, question: str
    ) -> T | None:
        blanks = {None, *self._source.blanks(column)}
        own = self._source.rows_for(column, rows, question)
        found = {values[row] for row in own if values[row] not in blanks}
        if len(found) > 1:
            one, other = sorted(map(str, found))[:2]
            raise Faulty(
                f"one case has both {quoted(one)} and {quoted(other)} in {quoted(column)}; "
                f"{flag('by')} makes a case for each"
            )
        return next(iter(found), None)

    def _source_date(self, rows: Rows, day: date) -> date | None:
        if not (column := self._recipe.source_date):
            return None
        published = self._agreed(column, self._source.dates(column), rows, "")
        if published and published >= day:
            raise Faulty(f"the source's date, {published}, is not before the outcome's, {day}")
        return published

    def _read_feature(self, column: str) -> Sequence[float | str | None]:
        """Numbers if the whole column holds them. Labels and codes such as 007 stay text."""
        texts = self._source.texts(column)
        if {text.lower() for text in set(texts) - NOT_GIVEN} == {"true", "false"}:
            return [None if text in NOT_GIVEN else text.lower() for text in texts]
        try:
            numbers = self._source.table_with(column).numbers(column, percent=True).tolist()
        except EbaError as error:
            if "decimal" in (error.remedy or ""):  # They are numbers, but the mark is unclear.
                raise
            if any(re.fullmatch(r"-?\d+([.,]\d+)?", text) for text in set(texts)):
                note = (
                    f"The feature {quoted(column)} is kept as text: {error.place}: {error.cause}."
                )
                self._source.log.notes.append(note)
            return texts
        written = {text for text, n in zip(texts, numbers, strict=True) if not math.isnan(n)}
        if not written or any(re.search(r"^0\d|[^\W\deE]", text) for text in written):
            return texts
        return [None if math.isnan(number) else number for number in numbers]


def valid_case(fields: Mapping[str, object]) -> ForecastCase:
    try:
        return CASE.validate_python(fields)
    except ValidationError as error:
        raise Faulty("; ".join(" ".join(fault).strip() for fault in faults_in(error))) from error


def name_of(parts: Iterable[str]) -> str:
    name = " | ".join(parts)
    return name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}… {digest(name)[:8]}"


def slug(text: str) -> str:
    words = re.sub(r"\W+", "-", text.lower()).strip("-")
    if 0 < len(words) <= LONGEST_SLUG:
        return words
    return f"{words[:LONGEST_SLUG].rpartition('-')[0]}-{digest(text)[:6]}".lstrip("-")


def with_unique_ids(cases: Sequence[ForecastCase]) -> list[ForecastCase]:
    """Sorted by id. Equal ids are numbered by a hash, so their order reveals nothing."""
    counts, seen = Counter(case.case_id for case in cases), Counter[str]()

    def order(case: ForecastCase) -> tuple[str, str]:
        return case.case_id, digest(repr(case)) if counts[case.case_id] > 1 else ""

    unique = []
    for case in sorted(cases, key=order):
        stem = case.case_id
        seen[stem] += 1
        unique.append(replace(case, case_id=f"{stem}.{seen[stem]}") if counts[stem] > 1 else case)
    return unique


class Wave(NamedTuple):
    """One question, put to one population, on one date. Each wave becomes a case."""

    question: tuple[str, ...]
    population: tuple[str, ...]
    day: date
    option: str = ""
    """Of a question that allows several answers: the one that this case is about."""


def rows_by_wave(source: Source, rows: Iterable[int]) -> dict[Wave, list[int]]:
    columns, asked = [*source.recipe.question, *source.recipe.by], len(source.recipe.question)
    keyed = []
    for row in rows:
        with source.log.trying([row]):
            keyed.append((row, source.key(columns, row), source.day(row)))
    spellings = [
        usual_spellings((key[index] for _, key, _ in keyed), source.log)
        for index in range(len(columns))
    ]
    waves: dict[Wave, list[int]] = {}
    for row, key, day in keyed:
        usual = tuple(map(dict.__getitem__, spellings, key))
        waves.setdefault(Wave(usual[:asked], usual[asked:], day), []).append(row)
    return waves


def wave_case(
    source: Source,
    describer: Describer,
    wave: Wave,
    rows: Rows,
    shares: Mapping[str, float],
    sample_size: float | None,
    wording: str = "",
) -> ForecastCase:
    recipe = source.recipe
    if len(shares) < 2:
        raise Faulty(f"{quoted(name_of(wave.question))} has only one option")
    size = None if sample_size is None else max(1, round(sample_size))
    if recipe.min_sample and size is not None and size < recipe.min_sample:
        raise NoGold("the sample is smaller than --min-sample")
    facts = describer.facts(rows, wave.day, wave.question[0])
    if recipe.text and not facts["text"]:
        source.log.remark("the text is blank, so the question's name stands for it", rows)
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
    case = valid_case(fields)
    read = source.log.questions.setdefault(name_of(wave.question), QuestionRead(text, bool(option)))
    read.values.update(dict.fromkeys(option or shares))
    if size is not None and size < SMALL_SAMPLE:
        source.log.remark(
            f"a sample under {SMALL_SAMPLE} is noisy, and may reveal what one person said; "
            "--min-sample leaves it out",
            rows,
        )
    return case


def in_order(options: Iterable[str]) -> list[str]:
    """Alphabetical, with 2 before 10. The table may be in order of counts, which are gold."""
    return sorted(options, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name), name))
