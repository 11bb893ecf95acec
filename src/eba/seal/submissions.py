"""Who takes a sealed test, and how the log knows them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from eba.agents.contract import Agent
from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.core.text import clipped
from eba.runs.plan import Plan
from eba.runs.welfare import agent_hash
from eba.seal.gold import Gold, SuiteGold
from eba.tracks.forecast.cases import study_of
from eba.tracks.forecast.checks.loading import Checked
from eba.tracks.forecast.options import ForecastOptions
from eba.tracks.forecast.predictions.runs import (
    PredictionFile,
    canonical_prediction,
    with_predictions,
)

Subject = Agent | PredictionFile


@dataclass(frozen=True)
class Entrant:
    plan: Plan
    agent: Agent | None = None
    results: Sequence[Json] = ()
    """Those of a file of predictions, which has no agent to ask."""
    notes: Sequence[str] = ()
    """How that file was understood."""

    @property
    def content(self) -> str:
        """A digest that a new name or time limit does not change."""
        subject = self.plan.subject
        if subject["form"] in ("model", "built-in"):
            return digest(subject)
        rest = {name: value for name, value in subject.items() if name not in ("name", "timeout")}
        # One Python file may hold several agents.
        _, colon, member = subject["name"].rpartition(":")
        return digest([rest, member if colon and subject["form"] == "python" else ""])

    def described(self) -> Json:
        """A prompt and parameters count in both digests, but are not published."""
        named = {name: self.plan.subject[name] for name in ("form", "name")}
        return {**named, "hash": agent_hash(self.plan), "content": self.content}


def enter(subject: Subject, gold: Gold, commitment: Json) -> Entrant:
    if isinstance(subject, PredictionFile):
        if not isinstance(gold, SuiteGold):
            cause, remedy = "predictions cannot play a world", "Name an agent or a model."
            raise EbaError(cause, file=subject.path, remedy=remedy)
        return _of_predictions(subject, gold, commitment)
    if not subject.can(gold.capability, first=True):
        cause, remedy = subject.lacks(gold.capability)
        raise EbaError(f"{cause}, which {gold.track} needs", remedy=remedy)
    return Entrant(gold.plan(commitment, subject.identity([gold.capability])), subject)


def _of_predictions(file: PredictionFile, gold: SuiteGold, commitment: Json) -> Entrant:
    cases = gold.suite.in_split("test")
    # Only the published questions, so that no complaint about the file tells anything new.
    asked = replace(gold.suite, cases=tuple(sorted(cases, key=lambda case: case.case_id)))
    checked, given = with_predictions(Checked(asked, []), file, ForecastOptions())
    checked.refuse_if_invalid()
    answers = {case.case_id: canonical_prediction(given.by_case[case.case_id]) for case in cases}
    subject = {
        "form": "file",
        "name": clipped(given.system or file.path.name, 200),
        "digest": hashlib.sha256("".join(answers.values()).encode()).hexdigest(),
    }
    plan = gold.plan(commitment, subject)
    results = [
        {
            "row": row.id,
            "answer": {"type": "prediction", "prediction": json.loads(answers[row.case.case_id])},
        }
        for row in study_of(plan).rows(plan)
    ]
    return Entrant(plan, results=results, notes=given.notes)
