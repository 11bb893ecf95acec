"""What is sealed: a forecast suite, or the keys of secret situations."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from eba.agents.capabilities import Capability
from eba.core.errors import Mismatch
from eba.core.hashing import Json
from eba.files.writing import json_text, with_list
from eba.runs.plan import Plan
from eba.runs.track import Options, Settled, load_track
from eba.seal.keys import MARK
from eba.tracks.forecast import cases as study
from eba.tracks.forecast.cases import request_for
from eba.tracks.forecast.options import NAME as FORECAST
from eba.tracks.forecast.options import ForecastOptions
from eba.tracks.forecast.suites.files import suite_in, suite_text
from eba.tracks.forecast.suites.suite import Suite
from eba.tracks.forecast.training import Training
from eba.tracks.steward import cases as planning
from eba.tracks.steward.secret_sets import SecretSet

_ASKED = (
    *("case_id", "domain", "text", "features", "knowledge_cutoff", "outcome_observed_at"),
    *("options", "sample_size", "event", "unit", "actions", "allowed_actions", "last_wave"),
    "training",
)
"""Named, so that a later EBA that shows a forecaster more can still check an older seal."""


class Gold(ABC):
    track: str

    @abstractmethod
    def content(self) -> bytes:
        """What is encrypted, and at last revealed: a file that EBA's other commands read."""

    @abstractmethod
    def questions(self) -> bytes:
        """What anyone may know of the cases."""

    @abstractmethod
    def settled(self, settings: Json) -> Settled:
        """The track's part of a plan, from its part of the commitment."""

    @property
    def capability(self) -> Capability:
        return load_track(self.track).capability

    def plan(self, commitment: Json, subject: Json) -> Plan:
        settled = self.settled(commitment["tracks"][self.track])
        return Plan(
            subject=subject,
            seed=0,
            repeats=1 if subject.get("form") == "file" else commitment["repeats"],
            tracks={self.track: {**settled.settings, MARK: commitment["digest"]}},
            materials={self.track: settled.material},
        )


@dataclass(frozen=True)
class SuiteGold(Gold):
    suite: Suite
    track = FORECAST

    def content(self) -> bytes:
        return suite_text(self.suite).encode()

    def questions(self) -> bytes:
        return "".join(with_list({"format": 1}, "questions", self._questions())).encode()

    def _questions(self) -> Iterator[Json]:
        training = Training(self.suite)
        # By id, as the file's order may follow the outcomes.
        for case in sorted(self.suite.in_split("test"), key=lambda case: case.case_id):
            request = request_for(case, training, "0 1")
            yield {name: request[name] for name in _ASKED}

    def training(self, *, with_validation: bool) -> bytes | None:
        """A suite of the cases that stay public. Its prose goes, as it may speak of the others."""
        cases = self.suite.in_split("train")
        cases += self.suite.in_split("validation") if with_validation else []
        if not cases:
            return None
        public = replace(self.suite, description="", cautions=(), cases=tuple(cases))
        return suite_text(public).encode()

    def settled(self, settings: Json) -> Settled:
        return study.settle(
            self.suite, ForecastOptions(training_cutoff=settings["training_cutoff"])
        )


@dataclass(frozen=True)
class WorldGold(Gold):
    secrets: SecretSet
    track = planning.NAME

    def content(self) -> bytes:
        return json_text(self.secrets.model_dump()).encode()

    def questions(self) -> bytes:
        situations = {world: self.secrets.commitments(world) for world in self.secrets.worlds}
        return json_text({"format": 1, "situations": situations}).encode()

    def settled(self, settings: Json) -> Settled:
        settled = planning.settle_secret(Options(planner=0), self.secrets)
        # The versions that were committed to, though newer ones may be installed by now.
        worlds = {name: {**world, "planner": 0} for name, world in settings["worlds"].items()}
        return replace(settled, settings={**settled.settings, "worlds": worlds})


def gold_in(content: bytes, commitment: Json, path: Path) -> Gold:
    try:
        if WorldGold.track in commitment["tracks"]:
            return WorldGold(SecretSet.model_validate_json(content))
        suite, problems = suite_in(json.loads(content), path)
    except ValueError:
        suite, problems = None, []
    if suite is None or problems:
        raise Mismatch("does not hold what the commitment says that it does", file=path)
    return SuiteGold(suite)
