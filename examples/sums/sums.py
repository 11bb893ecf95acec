"""A whole track in one file: can the subject add two numbers?

Once this package is installed, `eba run sums --digits 3 --agent careful` works, and so do
`eba compare`, `eba verify`, `eba seal`, `eba improve` and `eba release`, through the defaults of
`Track`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from eba.agents.capabilities import Capability, Prompt
from eba.core.decisions import unreadable
from eba.core.estimate import Measure
from eba.core.hashing import Json, digest
from eba.core.model import Model
from eba.core.options import CASES, Option
from eba.report.estimates import in_sentence
from eba.report.numbers import percent
from eba.report.parts import Section
from eba.runs.metrics import Metric, Reading
from eba.runs.options import TrackOptions
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, CaseRef, Record, Records, Settled, Track
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate


class SumsOptions(TrackOptions):
    """Each field is a flag, a Python keyword and a line of help."""

    digits: Annotated[int, Option("Digits in each number.", section=CASES, least=1, most=9)] = 2


class Settings(Model):
    """The track's part of a plan. Named as the options are, so a release can repeat the command."""

    situations: int
    digits: int


class Scores(Model):
    """The track's part of a scorecard. A seal shows only the estimates and counts at this level."""

    planned: int
    scored: int
    accuracy: Measure


def read_reply(answer: object) -> Json:
    if isinstance(answer, str | int):
        return {"type": "reply", "text": str(answer).strip()}
    return unreadable("expected a number")


REPLY = Capability(
    method="reply",
    argument=lambda request: [{"role": "user", "content": request["question"]}],
    prompt=lambda brief, request: Prompt("Reply with the number alone.", request["question"]),
    prompt_version=1,
    typical_reply_tokens=5,
    read=read_reply,
    built_in={
        "nothing": lambda brief, request, roll: "I cannot say.",
        "careful": lambda brief, request, roll: sum(map(int, request["question"].split("+"))),
    },
)


@dataclass
class Question:
    """One case, which ends with its first answer."""

    id: str
    terms: list[int]
    answer: Json | None = None

    @property
    def done(self) -> bool:
        return self.answer is not None

    def brief(self) -> Json:
        return {}

    def observe(self) -> Json:
        return {"question": " + ".join(map(str, self.terms))}

    def submit(self, answer: Json) -> None:
        self.answer = answer

    def summary(self) -> Json:
        return {}

    def record(self) -> Record:
        said = self.answer and self.answer.get("text")
        return Record({"case": self.id, "right": said == str(sum(self.terms))})


class Sums(Track[SumsOptions, Settings, Scores]):
    name = "sums"
    heading = "Can {} add?"
    capability = REPLY
    options = SumsOptions
    settings = Settings
    size_settings = ("situations",)
    scores = Scores

    def settle(self, options: SumsOptions) -> Settled[Settings]:
        return Settled(Settings(situations=options.situations or 20, digits=options.digits))

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        settings = self.settings_in(plan)
        for number in range(1, settings.situations + 1):
            # From the seed alone, so that two runs meet the same cases, and a seal can hide them.
            draws = (int(digest([plan.seed, number, side]), 16) for side in ("left", "right"))
            details = {"number": number, "terms": [each % 10**settings.digits for each in draws]}
            for repeat in range(1, plan.repeats + 1):
                yield CaseRef(self.name, f"sums-{number}-r{repeat}", repeat, 1, details)

    def open(self, plan: Plan, case: CaseRef) -> Question:
        return Question(case.id, case.details["terms"])

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        settings = self.settings_in(plan)
        yield Metric(
            name="sums.accuracy",
            better="higher",
            widest=1,
            margin=0.05,
            readings=list(self._readings(plan, records)),
            evaluator={"digits": settings.digits},
            situations=settings.situations,
        )

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        readings = list(self._readings(plan, records))
        right = np.array([np.nan if each.is_missing else each.least for each in readings])
        clusters = [each.cluster for each in readings]
        accuracy = despite_missing(
            clustered_rate, right, clusters, worst=0, best=1, accepted=allow_missing
        )
        scored = sum(not each.is_missing for each in readings)
        return Scores(planned=len(readings), scored=scored, accuracy=accuracy)

    def present(self, plan: Plan, scores: Scores, records: Records) -> list[Section]:
        return [Section("Sums", [], [f"Sums right: {in_sentence(scores.accuracy, percent)}."])]

    def _readings(self, plan: Plan, records: Records) -> Iterator[Reading]:
        """One for each planned case. One without a result could be anything from 0 to 1."""
        right = {each["case"]: each["right"] for each in records.results(self.name, SUBJECT)}
        for case in self.cases(plan):
            name = f"{plan.seed} {case.details['number']}"
            yield Reading(name, name, float(right.get(case.id, 0)), float(right.get(case.id, 1)))


TRACK = Sums()
