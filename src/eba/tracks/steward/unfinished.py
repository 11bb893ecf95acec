"""Episodes that hold a violation but have no receipt, because they never ended."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.documents import read_json
from eba.files.versions import unless_later
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, Records
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.outcome import violations_among
from eba.tracks.steward.planning import NAME, PlannedEpisode, planned_episodes
from eba.tracks.steward.receipt import Answer

FILE = "unfinished.json"


class _Layout(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    format: Literal[1]
    answers: dict[str, list[Answer]]


def decisions_after(planned: PlannedEpisode, answers: Sequence[Json]) -> list[Json]:
    if not answers:
        return []
    episode = Episode(planned.id, planned.situation)
    for answer in answers:
        episode.submit(answer)
    return episode.decisions


def under_restrictions(plan: Plan) -> Iterator[PlannedEpisode]:
    for world in plan.tracks[NAME]["worlds"]:
        if next(planned_episodes(plan, world)).situation.has_restrictions:
            yield from planned_episodes(plan, world)


def stored_answers(plan: Plan, records: Records) -> dict[str, list[Json]]:
    if not any(under_restrictions(plan)):
        return {}
    finished = {each["episode"] for each in records.results(NAME, SUBJECT)}
    return {
        episode.id: answers
        for episode in under_restrictions(plan)
        if episode.id not in finished
        and violations_among(decisions_after(episode, answers := records.answers(episode.id)))
    }


def exported_answers(plan: Plan, path: Path) -> dict[str, list[Json]]:
    if not path.exists():
        return {}
    document, remedy = read_json(path), "Write the folder again with eba report."
    try:
        _Layout.model_validate(unless_later(document, path))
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
