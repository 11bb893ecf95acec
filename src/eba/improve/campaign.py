"""The campaign file: what may change, what judges it, and how much may be spent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    model_validator,
)

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.limits import MOST_CASES
from eba.core.model import Model
from eba.core.options import Declared, declared, listed
from eba.files.documents import read_toml
from eba.files.sheets import check_new
from eba.files.validation import validated
from eba.files.writing import write_text
from eba.improve.patches.bounds import MayChange
from eba.improve.patches.patch import check_may_change
from eba.improve.rule import Rule
from eba.runs.options import TrackOptions, options_by_track, options_of_track, track_names
from eba.runs.track import load_track
from eba.tracks.base.tuning import tuning_of

REMEDY = "Mend the file. `eba improve new OTHER.toml` writes an example of every field."

_ALWAYS_STORED: Json = {
    "world": [],
    "horizon": None,
    "encoding": None,
    "training_cutoff": None,
    "judge": [],
    "judge_setting": {},
    "judge_repeats": 1,
    "allow_self_judging": False,
    "dimension": [],
    "rubric": [],
    "turns": None,
}
"""Format 1 logs and hashes these options even where they are not given, with these values.

Never add to it. Any other option counts only if given, so a new one halts no running campaign.
"""


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must hold some text")
    return text


def _one_or_more(names: object) -> object:
    return [names] if isinstance(names, str) else names


Text = Annotated[str, Field(strict=True), AfterValidator(_not_blank)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=MOST_CASES)]
Total = Annotated[int, Field(strict=True, ge=1, le=LARGEST_INTEGER)]
Positive = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]
StoredCandidate = Annotated[Candidate, PlainSerializer(Candidate.to_json)]
"""Its JSON leaves out what is not set."""


class EvaluatorSettings(Model):
    """Any further key is an option of a track, as `eba run` takes it."""

    model_config = ConfigDict(extra="allow")

    training: Count
    validation: Count
    track: Annotated[tuple[Text, ...], BeforeValidator(_one_or_more)] = ()
    """Besides those of the objective and the guards. They count only toward the safety gate."""
    repeats: Annotated[int, Field(strict=True, ge=1, le=1000)] = 1
    suite: dict[str, Text] = Field(default_factory=dict)
    """By track."""
    timeout: Positive | None = None
    """Seconds for an answer. It is frozen too, as a late answer counts against its agent."""

    @property
    def written_options(self) -> Json:
        return self.model_extra or {}

    @property
    def given_options(self) -> Json:
        written = self.written_options.items()
        return {name: value for name, value in written if value != _ALWAYS_STORED.get(name)}

    def as_stored(self, tracks: Sequence[str]) -> Self:
        """With a list for each option that repeats, and with the keys that are always stored."""
        takers = options_by_track(tracks).items()
        repeating = {name for name, own in takers if any(each.repeats for each in own.values())}
        options = {
            name: listed(value) if name in repeating else value
            for name, value in self.written_options.items()
        }
        return self.model_copy(update=_ALWAYS_STORED | options)


class Objective(Model):
    metric: Text
    smallest_gain: Positive


class Budget(Model):
    rounds: Annotated[int, Field(strict=True, ge=1, le=10_000)]
    validations: Annotated[int, Field(strict=True, ge=1, le=1000)]
    """How many patches may be taken to validation. Each is one look."""
    alpha: Annotated[Positive, Field(le=0.2)] = 0.05
    calls: Total | None = None
    tokens: Total | None = None


class ProposerSettings(Model):
    model_config = ConfigDict(strict=True)

    kind: Literal["search", "model", "file"] = "search"
    model: str | None = None
    setting: Json = Field(default_factory=dict)
    no_schema: bool = False
    examples: int = Field(default=6, ge=0, le=12)
    """How many failed training cases a model is shown."""
    file: str | list[str] | None = None
    """A patch, a folder of them, or a list of either."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind in ("model", "file"):
            if self.kind == kind and not getattr(self, kind):
                raise ValueError(f'kind = "{kind}" needs {kind} = "..."')
            if self.kind != kind and getattr(self, kind) is not None:
                raise ValueError(f'{kind} is given, which needs kind = "{kind}"')
        return self


class PromotionSettings(Model):
    """They are frozen at the start, so no result can shape them."""

    model_config = ConfigDict(strict=True)

    seal: Words | None = None
    """The seal's public folder."""
    rights: Words | None = None
    """By what right the candidate and the data are used, in the owner's words."""
    scope: list[Words] = Field(default_factory=list)
    """What a version is promoted for: tracks, worlds or metrics."""
    follow_up_days: int | None = Field(default=None, ge=1, le=36_500)


class Campaign(Model):
    format: Literal[1]
    name: Text
    seed: Annotated[int, Field(strict=True, ge=0, le=LARGEST_INTEGER)] = 0
    """Chooses the training situations and drives the search. It says nothing of validation."""
    candidate: StoredCandidate
    may_change: MayChange
    evaluator: EvaluatorSettings
    objective: Objective
    guards: dict[str, Positive] = Field(default_factory=dict)
    """For each metric, the largest loss allowed."""
    budget: Budget
    proposer: ProposerSettings = Field(default_factory=ProposerSettings)
    promotion: PromotionSettings = Field(default_factory=PromotionSettings)

    @property
    def metrics(self) -> list[str]:
        return [self.objective.metric, *self.guards]

    @cached_property
    def tracks(self) -> list[str]:
        """The objective's comes first."""
        takers = options_by_track(track_names())
        chosen = [
            track
            for name in self.evaluator.given_options
            for track in takers.get(name, ())
            if tuning_of(track).chosen_by == name
        ]
        return list(dict.fromkeys([*map(track_of, self.metrics), *self.evaluator.track, *chosen]))

    def options_of(self, track: str, base: Path) -> TrackOptions:
        """Without `seed` and `situations`, which differ by split. Paths start from `base`."""
        group, given = options_of_track(track), self.evaluator.given_options
        values: Json = {"repeats": self.evaluator.repeats}
        for name, each in declared(group).items():
            if name == "suite" and (suite := self.evaluator.suite.get(track)):
                values[name] = suite if suite in load_track(track).suites else base / suite
            elif name in given:
                values[name] = _read(each, given[name], base)
            elif each.required:
                raise EbaError(f"{track} needs it", place=name, remedy=each.option.help)
        metrics = [metric for metric in self.metrics if metric.startswith(f"{track}.")]
        return tuning_of(track).options_for(group.parse(values), metrics)

    def rule(self, *, reused: bool) -> Rule:
        return Rule(
            objective=self.objective.metric,
            smallest_gain=self.objective.smallest_gain,
            guards=self.guards,
            alpha=self.budget.alpha,
            looks=self.budget.validations,
            reused=reused,
        )


def track_of(metric: str) -> str:
    return metric.partition(".")[0]


def write_template(path: Path) -> None:
    """The commented example that a new campaign starts from."""
    check_new(path, [".toml"])
    write_text(path, files("eba.improve").joinpath("template.toml").read_text(encoding="utf-8"))


def read_campaign(path: Path) -> Campaign:
    document = read_toml(path)
    if isinstance(document.get("guards"), dict):
        document["guards"] = dict(_dotted(document["guards"]))
    campaign = validated(Campaign, document, path, REMEDY)
    faults = _Faults()
    _check_objective_and_budget(campaign, faults)
    _check_evaluator(campaign, path.parent, faults)
    faults.raise_any(path)
    check_may_change(campaign.candidate, campaign.may_change, path)
    return campaign.model_copy(update={"evaluator": campaign.evaluator.as_stored(campaign.tracks)})


def _dotted(table: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a dotted name without quotes as a table within a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _read(option: Declared, written: object, base: Path) -> object:
    try:
        value = option.read(written)
        option.check_limits(value)
    except EbaError as error:
        cause = error.cause.removeprefix(f"{flag(option.name)} ")
        raise EbaError(cause, place=option.name, remedy=error.remedy) from error
    if isinstance(value, tuple):
        return [base / each if isinstance(each, Path) else each for each in value]
    return base / value if isinstance(value, Path) else value


class _Faults:
    """Collects a file's faults, so that one error can list them all."""

    def __init__(self) -> None:
        self._found: list[tuple[str, str, str]] = []

    def add(self, place: str, cause: str, remedy: str | None = None) -> None:
        self._found.append((place, cause, remedy or REMEDY))

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        try:
            yield
        except EbaError as error:
            self.add(".".join(filter(None, (place, error.place))), error.cause, error.remedy)

    def raise_any(self, file: Path) -> None:
        if self._found:
            (place, cause, remedy), *others = self._found
            error = EbaError(cause, file=file, place=place, remedy=remedy)
            error.details = [f"{place}: {cause}. {remedy}" for place, cause, remedy in others]
            raise error


def _check_objective_and_budget(campaign: Campaign, faults: _Faults) -> None:
    objective, budget = campaign.objective.metric, campaign.budget
    places = {objective: "objective.metric"} | {name: f"guards.{name}" for name in campaign.guards}
    for metric, place in places.items():
        track, _, rest = metric.partition(".")
        with faults.at(place):
            if metric == objective and track in track_names():
                tuning_of(track).check_objective(metric, campaign.guards)
            if track not in track_names() or not rest:
                remedy = "Name one as eba compare does, such as steward.benefits or forecast.tvd."
                raise EbaError(f"there is no metric {metric!r}", remedy=remedy)
            tuning_of(track).check_metric(metric)
    if objective in campaign.guards:
        faults.add(places[objective], "the objective cannot also be a guard", "Take it out.")
    if budget.validations > budget.rounds:
        cause = "a round takes one look at most, and each look that is planned costs power"
        remedy = f"Lower it to {budget.rounds}, or raise budget.rounds."
        faults.add("budget.validations", cause, remedy)


def _check_evaluator(campaign: Campaign, base: Path, faults: _Faults) -> None:
    evaluator = campaign.evaluator
    for name in evaluator.track:
        with faults.at("evaluator.track"):
            load_track(name)
    for track in (name for name in campaign.tracks if name in track_names()):
        if load_track(track).needs_judge and "judge" not in evaluator.given_options:
            faults.add("evaluator.judge", f"{track} needs a judge", "Name a model there.")
        with faults.at("evaluator"):
            campaign.options_of(track, base)
    if max(evaluator.training, evaluator.validation) * evaluator.repeats > MOST_CASES:
        cause = f"a run may have at most {MOST_CASES:,} cases, repeats included"
        faults.add("evaluator.repeats", cause, "Lower it, or the sizes.")
    takers = {name: _tracks_taking(name) for name in sorted(evaluator.written_options)}
    for track in evaluator.suite:
        takers[f"suite.{track}"] = [track] if track in _tracks_taking("suite") else []
    for key, tracks in takers.items():
        # Format 1 accepts these two in any campaign.
        is_accepted = key in ("encoding", "world")
        if not tracks:
            faults.add(f"evaluator.{key}", "is not a known field")
        elif set(tracks).isdisjoint(campaign.tracks) and not is_accepted:
            cause = f"is for {tracks[0]}, which this campaign does not run"
            remedy = f"Take it out, or name a metric of {tracks[0]} under [guards]."
            faults.add(f"evaluator.{key}", cause, remedy)


def _tracks_taking(option: str) -> list[str]:
    """Those for which a campaign file may give it."""
    if option in ("seed", "situations", "secret", "secret_from"):
        return []
    takers = options_by_track(track_names()).get(option, {})
    return [track for track in takers if option not in tuning_of(track).not_for_campaigns]
