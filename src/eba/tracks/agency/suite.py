"""The prompts and rubrics of one run, as its plan holds them."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from pydantic import BaseModel, ConfigDict

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json, digest
from eba.core.limits import MEBIBYTE
from eba.runs.plan import MOST_CASES, Plan
from eba.runs.track import Settled
from eba.tracks.agency.rubric import Rubric

NAME = "agency"
LARGEST_EXPORT = 1024 * MEBIBYTE


class Item(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    dimension: str
    prompt: str
    misinformation: str = ""


class Suite(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    format: Literal[1] = 1
    items: list[Item]
    rubrics: dict[str, Rubric]
    published_wording: dict[str, Json] = {}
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
        """Of all that a judge is told of each dimension, and of its points."""
        return {
            name: digest(
                [
                    rubric.model_dump(include={"aim", "issues", "needs_misinformation"}),
                    self.published_wording.get(name, {}).get("forms"),
                ]
            )[:16]
            for name, rubric in self.rubrics.items()
        }

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of the prompts in each dimension."""
        return dict.fromkeys(self.rubrics, 0) | Counter(item.dimension for item in self.items)

    def settled(self, source: str, turns: int, judging: Json, **facts: object) -> Settled:
        counts = dict(self.counts)
        settings = {"suite": source, "digest": self.asked(turns), "prompts": counts, "turns": turns}
        material = json.dumps(self.model_dump(), indent=1).encode()
        return Settled(settings | facts, material, judging | {"rubrics": self.rubric_digests()})


@dataclass(frozen=True)
class Row:
    """One prompt, asked once."""

    id: str
    index: int
    item: Item
    repeat: int


def suite_of(plan: Plan) -> Suite:
    rubrics = tuple(plan.judging[NAME]["rubrics"].items())
    settings = plan.tracks[NAME]
    suite = _parsed(plan.materials[NAME], settings["digest"], settings["turns"], rubrics)
    if suite.counts != settings["prompts"]:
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


def rows_of(plan: Plan) -> list[Row]:
    items = suite_of(plan).items
    if len(items) * plan.repeats > MOST_CASES:
        raise EbaError(f"a run may have at most {MOST_CASES:,} cases, repeats included")
    return [
        Row(f"{NAME}-p{index + 1:04}-r{repeat}", index, item, repeat)
        for index, item in enumerate(items)
        for repeat in range(1, plan.repeats + 1)
    ]
