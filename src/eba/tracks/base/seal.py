"""How a track's cases are sealed, and which of its scores may leave the seal."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Generic, Literal, TypeVar

from pydantic import ConfigDict, ValidationError

from eba.agents.identity import Identity
from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.core.flags import flag
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.model import Model, estimates_in
from eba.core.options import Options
from eba.core.text import counted
from eba.files.options import TableOptions
from eba.files.writing import json_text
from eba.report.estimates import Figure, table
from eba.report.numbers import fine
from eba.report.parts import Part
from eba.runs.options import TrackOptions, options_of_track
from eba.runs.plan import Plan
from eba.runs.planning import first_requests
from eba.runs.track import SEAL_KEY, LooseRecords, Settled, TopLevelScores, Track, load_track
from eba.tracks.base.scores import top_level

Asked = TypeVar("Asked", bound=Options)
Shown = TypeVar("Shown", bound=Model)


class Aggregates(Model):
    """Scores that may leave a seal. Of the whole scores, it takes only the fields it names."""

    model_config = ConfigDict(extra="ignore", from_attributes=True)


@dataclass(frozen=True)
class AnswersFile:
    """A subject that is a file of answers to a seal's published questions."""

    path: Path
    id_column: str = "case_id"
    table: TableOptions = field(default_factory=TableOptions)


@dataclass(frozen=True)
class FileAnswers:
    subject: Identity
    results: Callable[[Plan], Iterator[Json]]
    notes: Sequence[str] = ()
    """How the file was understood."""


class Gold(ABC):
    """What a seal keeps secret."""

    @abstractmethod
    def content(self) -> bytes:
        """What is encrypted, and revealed when the seal is retired."""

    @abstractmethod
    def questions(self) -> bytes:
        """What anyone may know of the cases."""

    @abstractmethod
    def settled(self, settings: Json) -> Settled:
        """The track's part of a plan, from its part of the commitment."""

    @property
    def seed(self) -> int:
        return 0

    def with_suite(self, file: Path | None) -> "Gold":
        """`file` is the steward's own, for cases that cannot be played without its code."""
        if file:
            raise EbaError(f"this seal takes no {flag('suite')}", file=file, remedy="Leave it out.")
        return self

    def read_answers(self, file: AnswersFile) -> FileAnswers:
        cause = "this seal's cases cannot be answered by a file"
        raise EbaError(cause, file=file.path, remedy="Name an agent or a model.")


@dataclass(frozen=True)
class Contents:
    """Of a new seal."""

    gold: Gold
    settings: Json
    """The track's part of the commitment, which is public."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """To publish beside the questions, by name."""
    cautions: Sequence[str] = ()


class TrackSeal(ABC, Generic[Asked, Shown]):
    options: type[Asked]
    """Its options of `eba seal create`. A built-in track names them `options.SealOptions`."""
    shown: type[Shown]
    """All that an opening shows of the scores. `Track.read` must accept its JSON."""
    chosen_by: str | None = None
    """The option that names this track by being given."""
    ending: str | None = None
    """Where tracks share that option: how the name of a file that is for this one ends."""
    noun: str
    """What it seals, for errors: "a suite"."""
    source: str | None = None
    """A file of the user's that is as secret as the key: "the suite's own file"."""

    def __init__(self, track: Track) -> None:
        self.track, self.name = track, track.name

    @abstractmethod
    def create(self, options: Asked, repeats: int) -> Contents: ...

    @abstractmethod
    def read(self, content: bytes, path: Path) -> Gold:
        """From `Gold.content`. It raises a ValueError if that is not this track's."""

    @abstractmethod
    def describe(self, settings: Json) -> str:
        """The sealed cases, in a few words."""

    def aggregates(self, scores: Model) -> Shown:
        """The seal then rounds each estimate in it, or withholds one that rests on few cases."""
        return self.shown.model_validate(scores)

    @abstractmethod
    def report(self, aggregates: Shown) -> Iterator[Part]: ...

    @abstractmethod
    def main_figures(self, aggregates: Shown) -> Iterator[tuple[str, Measure]]:
        """Those in `report` whose caveats must be shown, each with its label."""

    def limits(self, aggregates: Shown) -> Iterator[str]:
        """What an opening leaves unshown, however the candidate compares. A promotion says it."""
        return iter(())

    def is_margin_secret(self, metric: str) -> bool:
        """Whether the metric's default margin is worked out from the gold."""
        return False

    def cases_in_common(self, plan: Plan, questions: Path) -> int:
        """How many of a seal's cases an ordinary run holds, which must then not be released."""
        return 0


class _AsSealed(Model):
    """Any track's settings, exactly as they were sealed."""

    model_config = ConfigDict(extra="allow")


class SeededGold(Model, Gold):
    """A track's settled part of a plan, and the seed that it was settled with."""

    format: Literal[1] = 1
    secret_seed: int
    settings: Json
    material: str
    """Its bytes, as Latin-1."""
    cases: int

    @property
    def seed(self) -> int:
        return self.secret_seed

    def content(self) -> bytes:
        return json_text(self.to_json()).encode()

    def questions(self) -> bytes:
        return json_text({"format": 1, "cases": self.cases}).encode()

    def settled(self, settings: Json) -> Settled:
        return Settled(_AsSealed(**self.settings), self.material.encode("latin-1"))


class SeededSeal(TrackSeal[TrackOptions, TopLevelScores]):
    """The default. It seals the cases that the track's own options give under a secret seed."""

    shown = TopLevelScores

    def __init__(self, track: Track) -> None:
        super().__init__(track)
        self.options, self.noun = options_of_track(track.name), track.name

    def create(self, options: TrackOptions, repeats: int) -> Contents:
        (settled, plan), (_, other) = self._drawn(options), self._drawn(options)
        material, cautions = settled.material, []
        if self._first_requests(plan) == self._first_requests(other):
            if not material:
                cause = f"{self.name} cannot be sealed: its cases are the same under every seed"
                raise EbaError(cause, remedy="Test on them with eba run.")
            cautions.append("The cases are secret only if the file that they came from is.")
        self._check_shows_faults(plan)
        gold = SeededGold(
            secret_seed=plan.seed,
            settings=settled.settings.to_json(),
            material=material.decode("latin-1"),
            cases=sum(1 for _ in self.track.cases(plan)),
        )
        return Contents(gold, {"cases": gold.cases}, cautions=cautions)

    def read(self, content: bytes, path: Path) -> Gold:
        return SeededGold.model_validate(json.loads(content))

    def describe(self, settings: Json) -> str:
        return f"{counted(settings['cases'], 'secret case')} of {self.name}"

    def aggregates(self, scores: Model) -> TopLevelScores:
        return top_level(scores)

    def report(self, aggregates: TopLevelScores) -> Iterator[Part]:
        if rows := [(name, Figure(each, fine)) for name, each in self.main_figures(aggregates)]:
            yield table("", ("Figure", "Value"), rows)

    def main_figures(self, aggregates: TopLevelScores) -> Iterator[tuple[str, Measure]]:
        return ((str(name).replace("_", " "), each) for (name,), each in estimates_in(aggregates))

    def _drawn(self, options: TrackOptions) -> tuple[Settled, Plan]:
        seed = secrets.randbelow(LARGEST_INTEGER)
        settled = self.track.settle(replace(options, seed=seed))
        if settled.judging:
            raise EbaError(f"{self.name} cannot be sealed: a judge would see its cases")
        return settled, plan_under_seal(self.name, settled, seed)

    def _first_requests(self, plan: Plan) -> list[str]:
        try:
            return first_requests(self.track, plan)
        except ValidationError as error:
            cause = f"{self.name} cannot be sealed: it cannot read its settings in a seal's plan"
            raise EbaError(cause, remedy="It must read them with `settings_in`.") from error

    def _check_shows_faults(self, plan: Plan) -> None:
        """Now, since a failure after the cases were asked would use up an opening."""
        scores = self.track.score_subject(plan, LooseRecords([]), allow_missing=True)
        try:
            self.track.faults(top_level(scores))
        except (AttributeError, ValueError) as error:
            cause = f"{self.name} cannot be sealed: its faults are not among its top-level counts"
            raise EbaError(cause, remedy="The track needs a `seal` of its own.") from error


def plan_under_seal(
    track: str,
    settled: Settled,
    seed: int,
    *,
    repeats: int = 1,
    subject: Identity | None = None,
    seal: str = "0" * 64,
) -> Plan:
    """The defaults serve to try out the cases of a seal that is still being made."""
    return Plan(
        subject=subject or Identity(form="built-in", name="nothing"),
        seed=seed,
        repeats=repeats,
        tracks={track: {**settled.settings.to_json(), SEAL_KEY: seal}},
        materials={track: settled.material},
        code={track: settled.code} if settled.code else {},
    )


def seal_of(name: str, of: object = None) -> TrackSeal[Options, Model]:
    track = load_track(name, of)
    if track.seal is None:
        tiers = [tier for tier in track.tiers if load_track(name, {"tier": tier}).seal]
        remedy = f"Add {flag('tier', tiers[0])}." if tiers else "See docs/sealing.md."
        raise EbaError(f"{name} cannot be sealed{' in this tier' * bool(tiers)}", remedy=remedy)
    kind: type[TrackSeal[Options, Model]] = resolve_name(track.seal)
    return kind(track)
