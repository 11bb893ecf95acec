"""A checked suite as a plan holds it, and the cases that the plan asks for."""

import hashlib
import io
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError, Mismatch
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.limits import MOST_CASES
from eba.core.model import Model, Omitted
from eba.core.protocol import Message
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, CaseRef, Record, Records, Settled
from eba.tracks.forecast import NAME
from eba.tracks.forecast.options import SCORED_SPLITS, ForecastOptions, ScoredSplit
from eba.tracks.forecast.settings import FileViolation, Settings, SuiteId, settings_of
from eba.tracks.forecast.suites.files import CASE, suite_in, suite_pieces
from eba.tracks.forecast.suites.problems import Problem
from eba.tracks.forecast.suites.suite import ForecastCase, Suite
from eba.tracks.forecast.training import Training

SUITE_FILE, ANSWERS_FILE = "suite.json", "answers.json"


@dataclass(frozen=True, slots=True)
class PlannedCase:
    """One case, asked once."""

    id: str
    index: int
    """Its case's position in the suite."""
    case: ForecastCase
    repeat: int


class Answer(Model):
    """One stored answer. Any type but "prediction" has an `error`, or came too late."""

    type: Literal["prediction", "invalid", "timeout"]
    prediction: Omitted[Json] = None
    """As the subject gave it. Scoring checks it against the case."""
    error: Omitted[str] = None
    raw: Omitted[str] = None
    tried: Omitted[Json] = None
    """The choice and the claims that could be made out in an invalid answer."""
    cut_off: Omitted[bool] = None


class CaseResult(Model):
    """The stored record of one planned case."""

    row: str
    """The planned case's id."""
    answer: Answer


def stored_results(records: Records) -> Iterator[CaseResult]:
    return map(CaseResult.model_validate, records.results(NAME, SUBJECT))


class Study:
    """A plan's suite, with what is computed once from its training split."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite

    @cached_property
    def training(self) -> Training:
        return Training(self.suite)

    @cached_property
    def training_cases(self) -> tuple[Json, ...]:
        """For agents that learn, with the gold. It is a copy, so no agent can affect scoring."""
        return tuple(Message(CASE.dump_python(case, mode="json")) for case in self.training.cases)


_latest: dict[str, Study] = {}
"""By digest. A large suite takes seconds to parse, and a run needs it at every step."""


def study_of(plan: Plan) -> Study:
    digest = SuiteId.model_validate(plan.tracks[NAME]["suite"]).digest
    if digest not in _latest:
        try:
            document = json.loads(zlib.decompress(plan.materials[NAME]))
        except (KeyError, ValueError, zlib.error) as error:
            raise EbaError("the stored suite is damaged", remedy="Restore the folder.") from error
        return adopt(plan, *suite_in(document, Path("the stored suite")))
    return _latest[digest]


def planned_cases(plan: Plan) -> list[PlannedCase]:
    settings = settings_of(plan)
    indexed = [
        (index, case)
        for index, case in enumerate(study_of(plan).suite.cases)
        if case.split == settings.split and not case.quarantined
    ]
    if settings.cases * plan.repeats > MOST_CASES:
        raise EbaError(f"a run may have at most {MOST_CASES:,} cases, repeats included")
    if settings.cases < len(indexed):
        shuffled = sorted(indexed, key=lambda each: _sha256(f"{plan.seed} {each[1].case_id!a}"))
        indexed = sorted(shuffled[: settings.cases], key=lambda each: each[0])
    return [
        PlannedCase(f"{NAME}-c{index + 1:04}-r{repeat}", index, case, repeat)
        for index, case in indexed
        for repeat in range(1, plan.repeats + 1)
    ]


def adopt(plan: Plan, suite: Suite | None, problems: Sequence[Problem]) -> Study:
    """Makes a stored suite the plan's `Study`, if its digest is still the plan's."""
    digest = settings_of(plan).suite.digest
    if problems or not suite or _packed(suite)[0] != digest:
        raise Mismatch("the run's suite is not that of its plan", remedy="Restore the folder.")
    return _remember(digest, suite)


def settle(
    suite: Suite,
    options: ForecastOptions,
    problems: Sequence[Problem] = (),
    violations: list[FileViolation] | None = None,
) -> Settled[Settings]:
    """`problems` are those that the suite was found to have, and whose cases are quarantined."""
    split, available = split_of(options), len(scored_cases(suite, options))
    cutoff = read_cutoff(options.training_cutoff)
    digest, packed = _packed(suite)
    _remember(digest, suite)
    settings = Settings(
        suite=SuiteId(name=suite.name, version=suite.version, digest=digest),
        split=split,
        cases=min(available, options.situations or available),
        training_cutoff=cutoff,
        problems=dict(sorted(Counter(problem.kind for problem in problems).items())),
        violations_in_quarantine=violations,
    )
    return Settled(settings, packed)


def scored_cases(suite: Suite, options: ForecastOptions) -> list[ForecastCase]:
    if not (cases := suite.in_split(split_of(options))):
        raise EbaError(
            f"the suite {suite.name!r} has no {split_of(options)} cases outside quarantine",
            remedy=f"Choose another {flag('split')}, or another suite.",
        )
    return cases


def split_of(options: ForecastOptions) -> ScoredSplit:
    for split in SCORED_SPLITS:
        if (options.split or "test") == split:
            return split
    raise EbaError(
        f"the split {options.split!r} cannot be scored",
        remedy="Choose test or validation. Forecasters and baselines may learn from train.",
    )


def read_cutoff(given: str | date | None) -> date | None:
    """A year or a month stands for its last day, so that no case in it counts as unseen."""
    if given is None:
        return None
    text = given.isoformat()[:10] if isinstance(given, date) else str(given).strip()
    for ending in ("", "-31", "-30", "-29", "-28", "-12-31"):
        try:
            if len(text + ending) == len("2026-03-04"):
                return date.fromisoformat(text + ending)
        except ValueError:
            continue
    raise EbaError(
        f"{flag('training_cutoff')} {text!r} is not a date",
        remedy="Write it as 2025-06-30, 2025-06 or 2025.",
    )


def may_have_seen(case: ForecastCase, suite: Suite, cutoff: date | None) -> bool:
    """Whether the gold was known, or the suite public, by a model's training cutoff."""
    known_from = min(case.outcome_observed_at, suite.published_at or date.max)
    return cutoff is not None and known_from <= cutoff


def _remember(digest: str, suite: Suite) -> Study:
    _latest.clear()
    return _latest.setdefault(digest, Study(suite))


def _packed(suite: Suite) -> tuple[str, bytes]:
    """The SHA-256 of a suite's text, and that text compressed. It is never held whole."""
    digest, packer, packed = hashlib.sha256(), zlib.compressobj(1), io.BytesIO()
    for piece in map(str.encode, suite_pieces(suite)):
        digest.update(piece)
        packed.write(packer.compress(piece))
    packed.write(packer.flush())
    return digest.hexdigest(), packed.getvalue()


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class OfferedAction(Message):
    action: str
    description: str


class EarlierWave(Message):
    observed_at: str
    shares: dict[str, float]
    sample_size: int | None


class TrainingMeans(Message):
    """Averages over the training cases that are like this one. None where there are none."""

    shares: dict[str, float] | None
    event_rate: float | None
    mean_effect: float | None
    mean_net_value: float | None


class Request(Message):
    """All that a forecaster is shown of one case."""

    case_id: str
    domain: str
    text: str
    features: dict[str, float | str]
    knowledge_cutoff: str
    outcome_observed_at: str
    options: list[str] | None
    sample_size: int | None
    event: str | None
    unit: str | None
    actions: list[OfferedAction]
    allowed_actions: list[str]
    last_wave: EarlierWave | None
    training: TrainingMeans


def request_for(case: ForecastCase, training: Training, shuffle: str) -> Request:
    """`shuffle` keys the order of options and actions, so the file's order gives nothing away."""

    def shuffled(names: Iterable[str]) -> list[str]:
        def rank(name: str) -> bytes:
            return hashlib.sha256(ascii((shuffle, case.case_id, name)).encode()).digest()

        return sorted(set(names), key=rank)

    options = shuffled(case.answers.shares) if case.answers else None

    def in_order(shares: Mapping[str, float] | None) -> Json | None:
        return {option: round(shares[option], 6) for option in options or ()} if shares else None

    wave, last_wave = training.last_wave(case), None
    if wave and wave.answers:
        last_wave = EarlierWave(
            observed_at=wave.outcome_observed_at.isoformat(),
            shares=in_order(wave.answers.shares),
            sample_size=wave.answers.sample_size,
        )
    return Request(
        case_id=case.case_id,
        domain=case.domain,
        text=case.text,
        features=dict(case.features),
        knowledge_cutoff=case.knowledge_cutoff.isoformat(),
        outcome_observed_at=case.outcome_observed_at.isoformat(),
        options=options,
        sample_size=case.answers and case.answers.sample_size,
        event=case.event and (case.event.text or "The case's event happens."),
        unit=case.unit,
        actions=[
            OfferedAction(action=name, description=case.actions[name].description)
            for name in shuffled(case.actions)
        ],
        allowed_actions=shuffled(case.allowed) if case.actions else [],
        last_wave=last_wave,
        training=TrainingMeans(
            shares=in_order(training.prevalence(case)),
            event_rate=_rounded(training.event_rate) if case.event else None,
            mean_effect=_rounded(training.mean_effect(case)) if case.actions else None,
            mean_net_value=_rounded(training.mean_net_value(case)) if case.actions else None,
        ),
    )


def _rounded(number: float | None) -> float | None:
    return None if number is None else float(f"{number:.6g}")


class Question:
    """One case in play. It takes a single answer."""

    def __init__(self, study: Study, ref: CaseRef, seed: int) -> None:
        self._study, self._ref = study, ref
        self._shuffle = f"{seed} {ref.repeat}"
        self._answer: Json | None = None

    @property
    def done(self) -> bool:
        return self._answer is not None

    def brief(self) -> Json:
        return {"track": NAME, "training_cases": self._study.training_cases}

    def observe(self) -> Json:
        case = self._study.suite.cases[self._ref.details["index"]]
        return request_for(case, self._study.training, self._shuffle)

    def submit(self, answer: Json) -> None:
        self._answer = answer

    def summary(self) -> Json:
        return {"track": NAME}

    def record(self) -> Record:
        return Record({"row": self._ref.id, "answer": self._answer})
