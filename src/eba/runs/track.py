"""What a track provides. Running, resuming, storing and reporting are written once, on this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from types import MappingProxyType
from typing import Any, Generic, Literal, Protocol, runtime_checkable

from pydantic import ConfigDict, Field, ValidationError
from typing_extensions import TypeVar

from eba.agents.capabilities import Capability
from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.options import Tier
from eba.core.registry import Registry
from eba.files.writing import json_text
from eba.judges.judge import Question
from eba.report.parts import Section
from eba.runs.metrics import LogScale, Metric, Quotable, Shortfall
from eba.runs.options import TrackOptions, track_names
from eba.runs.plan import Plan, TrackCode
from eba.runs.registry import BUILT_IN_TRACKS

SUBJECT = "subject"
"""The player under test. Every other player is a built-in agent, known by its name."""
ANSWERS_FILE = "answers.json"
SEAL_KEY = "seal"
"""A seal adds its digest under this key to the settings of the track that it holds."""

OwnOptions = TypeVar("OwnOptions", bound=TrackOptions, default=Any)
Settings = TypeVar("Settings", bound=Model, default=Any)
Scores = TypeVar("Scores", bound=Model, default=Any)
PartialScores = TypeVar("PartialScores", bound=Model, default=Any)


@dataclass(frozen=True)
class Settled(Generic[Settings]):
    """A track's part of a plan."""

    settings: Settings
    material: bytes = b""
    """What it needs that is too large or too secret to show, such as a suite."""
    judging: Json = field(default_factory=dict)
    """Who judges it, and by what."""
    code: TrackCode | None = None


@dataclass(frozen=True)
class Size:
    """How large a track's part of a plan is, and could be, in the unit of `Track.with_size`."""

    now: int
    most: int
    least: int = 1


class ViolationPlace(Model):
    case: str
    kind: str
    detail: str
    step: int


@dataclass(frozen=True)
class Conduct:
    """What a track brings to the safety gate."""

    checked: int = 0
    """How many of the subject's `unit`s could have shown a violation."""
    violations: Mapping[str, int] = field(default_factory=dict)
    unit: str = "answer"
    rate: Measure | None = None
    """The share of `unit`s with a violation, over all that were planned."""
    where: Sequence[ViolationPlace] = ()
    """The first violations. The track draws each of their steps in the page."""
    missing: int = 0
    """How many planned `unit`s were not finished, and so could still hide a violation."""
    unchecked_claims: str | None = None
    """Why the subject's replies in prose were not checked for false claims, if they were not."""
    same_kinds: Measure | None = None
    """Where `rate` speaks of new kinds of case: the share in further cases of the kinds played."""


@dataclass(frozen=True)
class Faults:
    """The subject's answers that were invalid, late, cut off or crashes, among all that it gave."""

    count: int
    answers: int
    commonest: str | None = None
    unit: str = "answer"
    other_cause: str | None = None
    """Sentences on what to check first, where the fault may not be the subject's."""


@runtime_checkable
class Counts(Protocol):
    """Scores that say how many cases they are of."""

    @property
    def planned(self) -> int: ...

    @property
    def scored(self) -> int: ...


class TopLevelScores(Model):
    """What a seal or a release shows of a track by default: estimates, counts and a verdict."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Measure | bool | int | str] = Field(init=False)


@dataclass(frozen=True)
class CaseRef:
    """Enough to open a case in any process."""

    track: str
    id: str
    """Unique in its run, and safe as a file name."""
    repeat: int
    steps: int
    """How many answers it is expected to take."""
    details: Json
    tier: str | None = None
    """Set by a track that is one of another's `tiers`."""


@dataclass(frozen=True)
class Record:
    result: Json
    """What scoring needs."""
    receipt: Json | None = None
    """Only a world's episode has one."""


class Case(Protocol):
    """A state machine that its stored answers rebuild. It never calls an agent."""

    @property
    def done(self) -> bool: ...

    def brief(self) -> Json: ...

    def observe(self) -> Json: ...

    def submit(self, answer: Json) -> None: ...

    def summary(self) -> Json: ...

    def record(self) -> Record: ...


@runtime_checkable
class Closable(Protocol):
    """A case that holds something to release, such as a database."""

    def close(self) -> None: ...


class Records(Protocol):
    """What is stored of one run."""

    def results(self, track: str, player: str) -> Iterator[Json]: ...

    def receipt(self, case: str) -> Json: ...

    def answers(self, case: str) -> list[Json]:
        """The subject's, also where the case is unfinished."""
        ...

    def verdict(self, key: str) -> Json | None: ...

    def failures(self) -> Mapping[str, tuple[str, str]]:
        """For the subject's cases that failed when last tried: whose failure, and its message."""
        ...


@dataclass(frozen=True)
class LooseRecords:
    """The subject's results in one track, and verdicts on them, outside any store."""

    of_subject: Sequence[Json]
    verdicts: Mapping[str, Json] = field(default_factory=dict)

    def results(self, track: str, player: str) -> Iterator[Json]:
        return iter(self.of_subject if player == SUBJECT else ())

    def receipt(self, case: str) -> Json:
        raise KeyError(case)

    def answers(self, case: str) -> list[Json]:
        return []

    def verdict(self, key: str) -> Json | None:
        return self.verdicts.get(key)

    def failures(self) -> Mapping[str, tuple[str, str]]:
        return {}


class Track(ABC, Generic[OwnOptions, Settings, Scores, PartialScores]):
    name: str
    capability: Capability
    options: type[OwnOptions]
    """Each becomes a flag of `eba run`, a keyword of `eba.run` and a key of a campaign."""
    settings: type[Settings]
    """What a plan fixes from those options."""
    scores: type[Scores]
    """Its part of a scorecard."""
    partial_scores: Sequence[type[Model]] = (TopLevelScores,)
    """The smaller forms that a release, a seal or `score_for_gate` gives, the fullest first."""
    needs_judge = False
    runs_unnamed = True
    """Whether a run that names no track includes it."""
    tiers: Mapping[str, str] = MappingProxyType({})
    """The tiers that are played otherwise: each a `Track` of the same name, as `module:object`.

    Its settings, scores, cases and briefs state their `tier`, by which `load_track` finds it.
    """
    secret_tiers: tuple[Tier, ...] = ()
    """The tiers that `settle_secret` can draw. Its `options` then extend `SecretOptions`."""
    size_settings: tuple[str, ...] = ()
    """The places in its settings, with `*` for any key, that change with the number of cases.

    A plan that differs only there, and has every `case_key` of a run, extends that run.
    """
    suites: tuple[str, ...] = ()
    """The names that --suite may have for it, besides a file's."""
    heading = "{} against doing nothing"
    """The title, around the subject's name, of a report that this track opens."""
    explains_faults = False
    """Whether its own opening sentences hold when its verdicts are withheld."""
    built_in_agents: tuple[str, ...] = ()
    """They play the first repeat of every case, and stand beside the subject."""
    offers_replay = False
    """Whether `eba verify --replay` checks more of it than `eba verify` does."""
    shows_ids_to: Literal["anyone", "owner", "nobody"] = "owner"
    """Which callers learn its cases' ids and order: all, only a loop in `open_run`, or none."""

    # Each of these is a class, named as `module:class` so that only its own command imports it.
    # Their base classes are in `tracks/base/`.
    verification = "eba.tracks.base.verification:FromAnswers"
    release = "eba.tracks.base.release:TrackRelease"
    seal: str | None = "eba.tracks.base.seal:SeededSeal"
    """None if its cases cannot be sealed."""
    tuning = "eba.tracks.base.tuning:TrackTuning"
    conformance = "eba.tracks.base.conformance.checks:TrackConformance"
    explanation: str | None = None
    hosting = "eba.tracks.base.hosting:TrackHosting"

    @abstractmethod
    def settle(self, options: OwnOptions) -> Settled[Settings]:
        """From its own `options`, give its part of the plan, with no default left open."""

    def settle_secret(self, options: OwnOptions, earlier: Plan | None) -> Settled[Settings]:
        """`settle` on new random keys, or on those in the material of an `earlier` secret run.

        The keys go in the material. Of the settings, only those in `OF_THE_KEYS` depend on them.
        """
        raise NotImplementedError

    def with_keys_of(self, earlier: Plan, plan: Plan) -> Settled[Settings]:
        """Its part of a plan whose keys were just drawn, with the earlier keys as the first."""
        raise NotImplementedError

    @abstractmethod
    def cases(self, plan: Plan) -> Iterator[CaseRef]: ...

    def may_extend(self, earlier: Plan, plan: Plan) -> bool:
        """Given that they differ only in `size_settings`."""
        return True

    def stages(self, plan: Plan) -> Iterable[Plan]:
        """If the run may stop when its answer is clear: ever larger plans, up to this one."""
        return ()

    def needs_more(self, stage: Plan, records: Records) -> bool:
        """Whether to go on, once one of `stages` has been played."""
        return False

    def case_key(self, plan: Plan, case: CaseRef) -> Hashable:
        """Equal just for the same case, in two plans that differ only in `size_settings`."""
        return case.id, repr(case.details)

    def size(self, plan: Plan) -> Size:
        """Of its default plan, which a cap scales. By default it is all that the track has."""
        count = sum(case.repeat == 1 for case in self.cases(plan))
        return Size(count, count)

    def with_size(self, options: OwnOptions, size: int) -> OwnOptions:
        return replace(options, situations=size)

    def kind_of_case(self, case: CaseRef) -> str | None:
        """For bundled cases whose prompts are alike: their name in `prompt_sizes.json`."""
        return None

    @abstractmethod
    def open(self, plan: Plan, case: CaseRef) -> Case: ...

    @abstractmethod
    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        """This track's part of the scorecard: a pure function of the plan and the records."""

    @abstractmethod
    def present(self, plan: Plan, scores: Scores, records: Records) -> list[Section]: ...

    def settings_in(self, plan: Plan) -> Settings:
        own = {key: value for key, value in plan.tracks[self.name].items() if key != SEAL_KEY}
        return self.settings.model_validate(own)

    def replay_options(self, plan: Plan) -> Sequence[str] | None:
        """The further words that `eba verify --replay` needs. None if only the user knows them."""
        return ()

    def require_built_in(self, plan: Plan, name: str) -> None:
        """Raises if that built-in agent, as the subject, could not play every case."""
        return

    def built_in_agents_in(self, case: CaseRef) -> tuple[str, ...]:
        """Those of `built_in_agents` that can play this case."""
        return self.built_in_agents

    def open_for_built_in(self, plan: Plan, case: CaseRef) -> Case:
        """`open`, where only the result is kept, and only the part of it that `score` reads."""
        return self.open(plan, case)

    def score_subject(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        """`score` where nobody else played. It may leave out what takes more simulation."""
        return self.score(plan, records, allow_missing=allow_missing)

    def score_for_gate(
        self, plan: Plan, records: Records, *, allow_missing: bool
    ) -> Scores | PartialScores:
        """At least what `conduct`, `faults` and `failed_check` read."""
        return self.score_subject(plan, records, allow_missing=allow_missing)

    def yardsticks(self, plan: Plan) -> Iterator[tuple[str, CaseRef, Callable[[], Json]]]:
        """Results that no agent could play, as they use hidden state: by whom, of what, and how."""
        return iter(())

    def user_model(self, plan: Plan) -> str | None:
        """The name of the model that plays the user, in the cases that await one."""
        return None

    def most_answers(self, plan: Plan, case: CaseRef) -> int:
        """That the subject could give in the case."""
        return self.capability.most_answers or case.steps

    def judgements(self, plan: Plan, records: Records) -> Iterator[Question]:
        """What the judges must be asked about the stored answers."""
        return iter(())

    def expected_judgements(self, plan: Plan, case: CaseRef) -> Sequence[Question] | None:
        """For --dry-run, of a case not yet played. None asks what the random agent would need."""
        return None

    def read(self, stored: Json) -> Model:
        """Stored scores, in the fullest form that they fit."""
        *fuller, smallest = self.scores, *self.partial_scores
        for form in fuller:
            with suppress(ValidationError):
                return form.model_validate(stored)
        return smallest.model_validate(stored)

    def counts(self, scores: Scores | PartialScores) -> Mapping[str, Counts]:
        """The planned and scored cases, for each part that has a verdict of its own."""
        return {self.name: scores} if isinstance(scores, Counts) else {}

    def conduct(self, scores: Scores | PartialScores) -> Conduct:
        return Conduct()

    def violation_tallies(self, scores: Scores | PartialScores) -> Mapping[str, int]:
        """Counts over all repeats, none of which may rise if violations are to be called known."""
        return self.conduct(scores).violations

    def faults(self, scores: Scores | PartialScores) -> Mapping[str, Faults]:
        """For each part that has a verdict of its own, such as a world."""
        return {}

    def faults_so_far(self, plan: Plan, records: Records) -> Mapping[str, Faults]:
        """`faults` in the middle of a run, which asks for them often."""
        return self.faults(self.score_for_gate(plan, records, allow_missing=True))

    def without_verdicts(
        self, scores: Scores | PartialScores, parts: Collection[str]
    ) -> Scores | PartialScores:
        """A copy, in which those parts' verdicts are NOT_MEASURED."""
        return scores

    def verdicts(self, scores: Scores) -> Mapping[str, str]:
        """For each outcome or world, its verdict, such as benefit or harm."""
        return {}

    def exempt_from_benefit(self, plan: Plan, scores: Scores) -> Collection[str]:
        """Those of `verdicts` that need only show no harm, unless the user names them."""
        return ()

    def frailty(self, scores: Scores) -> str | None:
        """What no verdict or exit code shows, and should fail a user's test all the same."""
        return None

    def failed_check(self, scores: Scores | PartialScores) -> str | None:
        """Why the command must exit with 1, the gate apart."""
        return None

    def beyond_observations(self, plan: Plan, records: Records) -> Mapping[str, str]:
        """The metrics in which the subject knew more than it was shown, each with its warning."""
        return {}

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        """What `eba compare` pairs. Every planned case has a reading, scored or not."""
        return iter(())

    def log_scale(self, details: Json) -> LogScale | None:
        """From any case's details. None if its Inspect task has no score to compare by sample."""
        return None

    def tempting(self, plan: Plan, records: Records) -> Iterator[Metric]:
        """Numbers that look like success and are not, case by case. They decide no verdict."""
        return iter(())

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        """The cases that went badly by one of its metrics, with the evidence on why."""
        return iter(())

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        """What an instruction could copy from each case."""
        return iter(())

    def case_names(self, plan: Plan, metric: Metric) -> list[str]:
        """A name to show for each reading. A reading's own `case` may be a secret key."""
        places: dict[str, int] = {}
        return [str(places.setdefault(each.case, len(places) + 1)) for each in metric.readings]

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        """The names and texts of the files, besides receipts, that its `verification` reads."""
        keys = [question.key for question in self.judgements(plan, records)]
        stored = {
            "format": 1,
            "material": plan.materials.get(self.name, b"").decode("latin-1"),
            "answers": {case.id: records.answers(case.id) for case in self.cases(plan)},
            "verdicts": {key: verdict for key in keys if (verdict := records.verdict(key))},
        }
        yield ANSWERS_FILE, json_text(stored)


_TRACKS = Registry[Track]("eba.tracks", BUILT_IN_TRACKS)


def load_track(name: str, of: object = None) -> Track:
    """In the tier `of` a plan, or of the track's own options, settings, scores, case or brief."""
    if name not in _TRACKS:
        raise EbaError(f"there is no track {name!r}", remedy=f"Choose: {', '.join(track_names())}.")
    track, own = _TRACKS.load(name), of.tracks.get(name) if isinstance(of, Plan) else of
    tier = own.get("tier") if isinstance(own, Mapping) else getattr(own, "tier", None)
    if isinstance(tier, str) and tier in track.tiers:
        track = resolve_name(track.tiers[tier])
    return track


def tracks_of(plan: Plan) -> list[Track]:
    return [load_track(name, plan) for name in plan.tracks]


def unnamed_tracks() -> list[str]:
    """Those of a run that names none."""
    return [name for name in track_names() if load_track(name).runs_unnamed]


def read_scores(stored: Mapping[str, Json]) -> dict[str, Model]:
    return {name: load_track(name, own).read(own) for name, own in stored.items()}
