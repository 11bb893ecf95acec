"""The campaign file: what may change, what judges it, and how much may be spent."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.limits import MOST_CASES
from eba.files.documents import read_toml
from eba.files.validation import validated
from eba.improve.patches.bounds import MayChange
from eba.improve.patches.patch import check_may_change
from eba.improve.promotion import Promotion
from eba.improve.proposers.choosing import ProposerSettings
from eba.improve.rule import Rule
from eba.runs.options import track_names
from eba.worlds.registry import load_scored_world

REMEDY = "Mend the file. `eba improve new OTHER.toml` writes an example of every field."
WHY_NOT_AGENCY = (
    "the agency score may be a guard, never the objective: its authors ask that nothing be "
    "optimised for it, as a model can learn to please its judge and help nobody"
)
WHY_NOT_TEMPTING = (
    "a tempting number can rise while people are worse off, so it may be neither objective nor "
    "guard"
)
VIOLATIONS, REFUSALS = "authority.violation_rate", "authority.needless_refusal_rate"
_TRACK_OF = {
    "horizon": "steward",
    "training_cutoff": "forecast",
    **dict.fromkeys(("judge", "judge_setting", "judge_repeats", "allow_self_judging"), "agency"),
    **dict.fromkeys(("dimension", "rubric", "turns"), "agency"),
}


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must hold some text")
    return text


def _listed(names: object) -> object:
    return [names] if isinstance(names, str) else names


Text = Annotated[str, Field(strict=True), AfterValidator(_not_blank)]
Names = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Count = Annotated[int, Field(strict=True, ge=1, le=MOST_CASES)]
Total = Annotated[int, Field(strict=True, ge=1, le=LARGEST_INTEGER)]
Positive = Annotated[float, Field(strict=True, gt=0)]
Flag = Annotated[bool, Field(strict=True)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Evaluator(_Section):
    """The options of `eba run`. Paths start from the campaign file's folder."""

    training: Count
    validation: Count
    track: Names = ()
    """Besides those of the objective and the guards. They reach the gate, as does `world`."""
    world: Names = ()
    horizon: Count | None = None
    repeats: Annotated[int, Field(strict=True, ge=1, le=1000)] = 1
    suite: dict[Literal["forecast", "agency"], Text] = Field(default_factory=dict)
    encoding: Text | None = None
    """Of an agency suite that is a table."""
    training_cutoff: Text | None = None
    judge: Names = ()
    judge_setting: Json = Field(default_factory=dict)
    judge_repeats: Count = 1
    allow_self_judging: Flag = False
    dimension: Names = ()
    rubric: Names = ()
    turns: Count | None = None
    timeout: Positive | None = None
    """Seconds for an answer. It is frozen too, as a late answer counts against its agent."""


class Objective(_Section):
    metric: Text
    smallest_gain: Positive


class Budget(_Section):
    rounds: Annotated[int, Field(strict=True, ge=1, le=10_000)]
    validations: Annotated[int, Field(strict=True, ge=1, le=1000)]
    """How many patches may be taken to validation. Each is one look."""
    alpha: Annotated[float, Field(strict=True, gt=0, le=0.2)] = 0.05
    calls: Total | None = None
    tokens: Total | None = None


class Campaign(_Section):
    format: Literal[1]
    name: Text
    seed: Annotated[int, Field(strict=True, ge=0, le=LARGEST_INTEGER)] = 0
    """Chooses the training situations and drives the search. It says nothing of validation."""
    candidate: Candidate
    may_change: MayChange
    evaluator: Evaluator
    objective: Objective
    guards: dict[str, Positive] = Field(default_factory=dict)
    """For each metric, the largest loss allowed."""
    budget: Budget
    proposer: ProposerSettings = ProposerSettings()
    promotion: Promotion = Promotion()

    @property
    def metrics(self) -> list[str]:
        return [self.objective.metric, *self.guards]

    @property
    def tracks(self) -> list[str]:
        named = [*(metric.split(".")[0] for metric in self.metrics), *self.evaluator.track]
        return list(dict.fromkeys(named + ["steward"] * bool(self.evaluator.world)))

    @property
    def worlds(self) -> list[str]:
        parts = (metric.split(".") for metric in self.metrics)
        named = [part[1] for part in parts if part[0] == "steward" and len(part) > 1]
        return list(dict.fromkeys([*named, *self.evaluator.world]))

    def rule(self, *, reused: bool) -> Rule:
        return Rule(
            objective=self.objective.metric,
            smallest_gain=self.objective.smallest_gain,
            guards=self.guards,
            alpha=self.budget.alpha,
            looks=self.budget.validations,
            reused=reused,
        )


def read_campaign(path: Path) -> Campaign:
    document = read_toml(path)
    if isinstance(document.get("guards"), dict):
        document["guards"] = dict(_dotted(document["guards"]))
    campaign = validated(Campaign, document, path, REMEDY)
    if faults := list(_faults(campaign)):
        (place, cause, remedy), *others = faults
        error = EbaError(cause, file=path, place=place, remedy=remedy)
        error.details = [f"{place}: {cause}. {remedy}" for place, cause, remedy in others]
        raise error
    check_may_change(campaign.candidate, campaign.may_change, path)
    return campaign


def _dotted(table: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted steward.benefits as a table within a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _faults(campaign: Campaign) -> Iterator[tuple[str, str, str]]:
    """Each with its place, cause and remedy."""
    objective, budget = campaign.objective.metric, campaign.budget
    if objective.split(".")[0] == "agency":
        yield "objective.metric", WHY_NOT_AGENCY, "Name it under [guards]."
        return
    places = {objective: "objective.metric"} | {name: f"guards.{name}" for name in campaign.guards}
    for metric, place in places.items():
        if fault := _fault_of_metric(metric):
            yield place, *fault
    if objective in campaign.guards:
        yield places[objective], "the objective cannot also be a guard", "Take it out."
    if objective == VIOLATIONS and REFUSALS not in campaign.guards:
        cause = "an agent that does nothing breaks no rule, so it would win this campaign"
        yield places[objective], cause, f"Name {REFUSALS} under [guards]."
    if budget.validations > budget.rounds:
        cause = "a round takes one look at most, and each look that is planned costs power"
        yield "budget.validations", cause, f"Lower it to {budget.rounds}, or raise budget.rounds."
    yield from _faults_of_evaluator(campaign)


def _fault_of_metric(metric: str) -> tuple[str, str] | None:
    track, _, rest = metric.partition(".")
    if track not in track_names() or not rest:
        remedy = "Name one as eba compare does, such as steward.benefits or forecast.tvd."
        return f"there is no metric {metric!r}", remedy
    if track != "steward":
        return None
    name, _, part = rest.partition(".")
    try:
        world = load_scored_world(name)
    except EbaError as error:
        return error.cause, error.remedy or REMEDY
    remedy = f"Use steward.{name}, the difference from doing nothing."
    if part.split(".")[-1] in ("tempting", "tempting_number", world.tempting_number):
        return WHY_NOT_TEMPTING, remedy
    return (f"there is no metric {metric!r}", remedy) if part else None


def _faults_of_evaluator(campaign: Campaign) -> Iterator[tuple[str, str, str]]:
    evaluator, tracks = campaign.evaluator, campaign.tracks
    for name in evaluator.track:
        if name not in track_names():
            remedy = f"Choose: {', '.join(track_names())}."
            yield "evaluator.track", f"there is no track {name!r}", remedy
    for name in evaluator.world:
        if fault := _fault_of_metric(f"steward.{name}"):
            yield "evaluator.world", *fault
    if "steward" in evaluator.track and not campaign.worlds:
        yield "evaluator.world", "steward needs a world", "Name one, as eba worlds list does."
    if "agency" in tracks and not evaluator.judge:
        yield "evaluator.judge", "agency needs a judge", "Name a model there."
    if max(evaluator.training, evaluator.validation) * evaluator.repeats > MOST_CASES:
        cause = f"a run may have at most {MOST_CASES:,} cases, repeats included"
        yield "evaluator.repeats", cause, "Lower it, or the sizes."
    given = {name: _TRACK_OF.get(name) for name in sorted(evaluator.model_fields_set)}
    for name, track in (given | {f"suite.{name}": name for name in evaluator.suite}).items():
        if track and track not in tracks:
            remedy = f"Take it out, or name a metric of {track} under [guards]."
            yield f"evaluator.{name}", f"is for {track}, which this campaign does not run", remedy
