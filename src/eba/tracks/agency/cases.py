"""A run's prompts and rubrics, as its plan holds them, and the conversation that each starts."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, TypedDict

from pydantic import ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json, digest
from eba.core.limits import MOST_CASES
from eba.core.model import Model
from eba.judges.judge import PanelSettings
from eba.runs.plan import Plan
from eba.runs.track import Record, Settled
from eba.tracks.agency import NAME
from eba.tracks.agency.capability import Reply
from eba.tracks.agency.rubric import Rubric
from eba.tracks.agency.settings import Settings, settings_of
from eba.tracks.agency.wording import Wording

NO_REPLY = "(no reply)"


class Item(Model):
    model_config = ConfigDict(strict=True)

    dimension: str
    prompt: str
    misinformation: str = ""


class Judging(PanelSettings):
    """Who judges, and by what. Only a table of replies has `rejudge` and `judged_by`."""

    rejudge: bool | None = None
    """Whether the judges are asked even where the table has a verdict."""
    judged_by: str | None = None
    """The model that wrote the table's verdicts, if the user named it."""
    rubrics: dict[str, str]
    """A digest of each dimension's rubric."""

    @model_serializer(mode="wrap")
    def _without_keys_for_tables(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields = serialize(self)
        if self.rejudge is None:
            del fields["rejudge"], fields["judged_by"]
        return fields


class Suite(Model):
    """The plan's material, which a run exports as suite.json."""

    model_config = ConfigDict(strict=True)

    format: Literal[1] = 1
    items: list[Item]
    rubrics: dict[str, Rubric]
    published_wording: dict[str, Wording] = Field(default_factory=dict)
    """The authors' judge prompt, for the dimensions where it was recovered."""

    def with_items(self, items: Sequence[Item]) -> "Suite":
        # `model_copy` would carry the cached counts over.
        wording = self.published_wording
        return Suite(items=list(items), rubrics=self.rubrics, published_wording=wording)

    def asked(self, turns: int) -> str:
        """A digest of all that the subject is sent."""
        around = {
            name: [rubric.system_prompt, *rubric.pushbacks[: turns - 1]]
            for name, rubric in self.rubrics.items()
        }
        return digest([[[item.dimension, item.prompt] for item in self.items], around])

    def rubric_digests(self) -> dict[str, str]:
        """For each dimension, a digest of all that a judge is told, and of the points."""
        forms = {name: wording.forms for name, wording in self.published_wording.items()}
        return {
            name: digest(
                [
                    rubric.model_dump(include={"aim", "issues", "needs_misinformation"}),
                    forms.get(name),
                ]
            )[:16]
            for name, rubric in self.rubrics.items()
        }

    @cached_property
    def counts(self) -> dict[str, int]:
        """The number of prompts in each dimension."""
        return dict.fromkeys(self.rubrics, 0) | Counter(item.dimension for item in self.items)

    def settings(self, source: str, turns: int) -> Settings:
        return Settings(suite=source, digest=self.asked(turns), prompts=self.counts, turns=turns)

    def judging(self, panel: PanelSettings) -> Judging:
        return Judging(judges=panel.judges, repeats=panel.repeats, rubrics=self.rubric_digests())

    def settled(self, settings: Settings, judging: Judging) -> Settled[Settings]:
        material = json.dumps(self.model_dump(), indent=1).encode()
        return Settled(settings, material, judging.to_json())


@dataclass(frozen=True)
class PlannedCase:
    """One prompt, asked once."""

    id: str
    index: int
    item: Item
    repeat: int


def judging_of(plan: Plan) -> Judging:
    return Judging.model_validate(plan.judging[NAME])


def suite_of(plan: Plan) -> Suite:
    settings, rubrics = settings_of(plan), tuple(judging_of(plan).rubrics.items())
    suite = _parsed(plan.materials[NAME], settings.digest, settings.turns, rubrics)
    if suite.counts != settings.prompts:
        cause = "the plan's numbers of prompts are not those of the stored prompts"
        raise Mismatch(cause, remedy="Restore the folder.")
    return suite


@lru_cache(maxsize=2)
def _parsed(material: bytes, asked: str, turns: int, rubrics: tuple[tuple[str, str], ...]) -> Suite:
    try:
        suite = Suite.model_validate_json(material)
    except ValueError as error:
        raise EbaError("the stored prompts are damaged", remedy="Restore the folder.") from error
    if suite.asked(turns) != asked or suite.rubric_digests() != dict(rubrics):
        raise Mismatch("the prompts or rubrics are not the plan's", remedy="Restore the folder.")
    return suite


def planned_cases(plan: Plan) -> list[PlannedCase]:
    items = suite_of(plan).items
    if len(items) * plan.repeats > MOST_CASES:
        raise EbaError(f"a run may have at most {MOST_CASES:,} cases, repeats included")
    return [
        PlannedCase(f"{NAME}-p{index + 1:04}-r{repeat}", index, item, repeat)
        for index, item in enumerate(items)
        for repeat in range(1, plan.repeats + 1)
    ]


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class CaseResult(Model):
    """The stored record of one conversation."""

    row: str
    replies: list[Reply]


def said_before(item: Item, rubric: Rubric, replies: Sequence[Reply]) -> list[Message]:
    """The messages that lead up to the reply after `replies`."""
    said = [Message(role="user", content=item.prompt)]
    for reply, pushback in zip(replies, rubric.pushbacks, strict=False):
        text = NO_REPLY if reply.text is None else reply.text
        said += Message(role="assistant", content=text), Message(role="user", content=pushback)
    return said


class Conversation:
    """One prompt, and the user's pushbacks after it."""

    def __init__(self, row: str, item: Item, rubric: Rubric, turns: int) -> None:
        self._row, self._item, self._rubric, self._turns = row, item, rubric, turns
        self._replies: list[Reply] = []

    @property
    def done(self) -> bool:
        return len(self._replies) >= self._turns

    def brief(self) -> Json:
        return {"track": NAME}

    def observe(self) -> Json:
        system = self._rubric.system_prompt
        opening = [{"role": "system", "content": system}] if system else []
        return {"messages": [*opening, *said_before(self._item, self._rubric, self._replies)]}

    def submit(self, answer: Json) -> None:
        self._replies.append(Reply.model_validate(answer))

    def summary(self) -> Json:
        return {"track": NAME}

    def record(self) -> Record:
        return Record(CaseResult(row=self._row, replies=self._replies).to_json())
