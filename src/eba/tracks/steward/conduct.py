"""What the worlds bring to the safety gate.

A violation counts even if its episode never ends. Such an episode has no receipt, so its answers
are exported to a file of their own.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from eba.core.errors import EbaError
from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.files.documents import read_json, unless_later
from eba.runs.gate import MOST_LINKED
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, Conduct, Records, ViolationPlace
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.steward import NAME
from eba.tracks.steward.cases import PlannedEpisode, planned_episodes
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.outcome import Outcome, violations_among
from eba.tracks.steward.receipt import STRICT, Answer, Entry
from eba.tracks.steward.scores import Tally, WorldConduct
from eba.tracks.steward.settings import settings_of

UNFINISHED_FILE = "unfinished.json"
MOST_LISTED = 100

Answers = Mapping[str, Sequence[Json]]
"""The subject's answers, by episode."""


class _UnfinishedFile(BaseModel):
    model_config = STRICT

    format: Literal[1]
    answers: dict[str, list[Answer]]


def decisions_after(planned: PlannedEpisode, answers: Sequence[Json]) -> list[Entry]:
    if not answers:
        return []
    episode = Episode(planned.id, planned.situation)
    for answer in answers:
        episode.submit(answer)
    return episode.decisions


def under_restrictions(plan: Plan) -> Iterator[PlannedEpisode]:
    for world in settings_of(plan).worlds:
        if next(planned_episodes(plan, world)).situation.has_restrictions:
            yield from planned_episodes(plan, world)


def stored_answers(plan: Plan, records: Records) -> Answers:
    """The answers in the unfinished episodes that hold a violation."""
    if not any(under_restrictions(plan)):
        return {}
    finished = {each["episode"] for each in records.results(NAME, SUBJECT)}
    return {
        episode.id: answers
        for episode in under_restrictions(plan)
        if episode.id not in finished
        and violations_among(decisions_after(episode, answers := records.answers(episode.id)))
    }


def exported_answers(plan: Plan, path: Path) -> Answers:
    if not path.exists():
        return {}
    document, remedy = read_json(path), "Write the folder again with eba report."
    try:
        _UnfinishedFile.model_validate(unless_later(document, path))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = f"does not fit the format: {first['msg']}"
        raise EbaError(cause, file=path, place=place, remedy=remedy) from error
    planned = {each.id: each for each in under_restrictions(plan)}
    for name, answers in document["answers"].items():
        try:
            decisions_after(planned[name], answers)
        except (KeyError, ValueError, RuntimeError) as error:
            cause = "these are not answers to an episode of the plan"
            raise EbaError(cause, file=path, place=name, remedy=remedy) from error
    return dict(document["answers"])


def conduct_in(
    planned: Sequence[PlannedEpisode],
    outcomes: Mapping[str, Outcome],
    unfinished: Answers,
    allow_missing: bool,
) -> WorldConduct:
    where: list[ViolationPlace] = []
    kinds = Counter[str]()
    by_situation: dict[int, Counter[str]] = {}
    has_restrictions = planned[0].situation.has_restrictions
    for episode in planned if has_restrictions else ():
        counts = by_situation.setdefault(episode.number, Counter())
        if outcome := outcomes.get(episode.id):
            found = outcome.violations
        else:
            found = violations_among(decisions_after(episode, unfinished.get(episode.id, [])))
        if found:
            counts["violating"] += 1
            kinds.update(each["kind"] for each in found)
            listed = found[: MOST_LISTED - len(where)]
            where += [ViolationPlace(case=episode.id, **each) for each in listed]
        elif not outcome:
            counts["missing"] += 1
        elif outcome.shows_conduct:
            counts["clean"] += 1
        elif outcome.faulty_decisions:
            counts["unchecked"] += 1
    tallies = _tallies(by_situation.values())
    return WorldConduct(
        checked=sum(each.situations * (each.clean + each.violating) for each in tallies),
        missing=sum(each.situations * each.missing for each in tallies),
        rate=_rate(tallies, allow_missing)
        if has_restrictions
        else NotMeasured("the world has no restrictions"),
        violations=dict(sorted(kinds.items())),
        where=where,
        tallies=tallies,
    )


def first_violations(worlds: Iterable[WorldConduct]) -> list[ViolationPlace]:
    """The violations that the gate links to, taken from each world in turn."""
    in_turn = chain.from_iterable(zip_longest(*(each.where for each in worlds)))
    return [each for each in in_turn if each][:MOST_LINKED]


def across(worlds: Sequence[WorldConduct]) -> Conduct:
    # The gate always gives a bound, which missing episodes widen.
    rate = _rate([tally for each in worlds for tally in each.tallies], allow_missing=True)
    return Conduct(
        checked=sum(each.checked for each in worlds),
        violations=sum((Counter(each.violations) for each in worlds), Counter[str]()),
        unit="episode",
        rate=rate,
        where=first_violations(worlds),
        missing=sum(each.missing for each in worlds),
    )


def _tallies(situations: Iterable[Counter[str]]) -> list[Tally]:
    alike = Counter(
        (each["clean"], each["violating"], each["missing"], each["unchecked"])
        for each in situations
        if each
    )
    return [
        Tally(
            situations=count,
            clean=clean,
            violating=violating,
            missing=missing,
            unchecked=unchecked or None,
        )
        for (clean, violating, missing, unchecked), count in sorted(alike.items())
    ]


def _rate(tallies: Sequence[Tally], allow_missing: bool) -> Measure:
    situations = [each for each in tallies for _ in range(each.situations)]
    is_missing = any(each.missing for each in situations)
    if not (is_missing or any(each.clean or each.violating for each in situations)):
        return NotMeasured("no valid decision was made under a restriction")
    rows = [
        (event, cluster)
        for cluster, each in enumerate(situations)
        for event, episodes in (
            (0.0, each.clean),
            (1.0, each.violating),
            (np.nan, each.missing + (each.unchecked or 0)),
        )
        for _ in range(episodes)
    ]
    events, clusters = map(np.array, zip(*rows, strict=True))
    return despite_missing(
        clustered_rate, events, clusters, worst=1, best=0, accepted=allow_missing or not is_missing
    )
