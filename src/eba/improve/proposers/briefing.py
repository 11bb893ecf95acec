"""All that a proposer is ever given: plain data, with training examples only."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from eba.agents.candidate import Candidate
from eba.core.hashing import Json
from eba.core.model import Model
from eba.improve.patches.bounds import Bounds
from eba.improve.patches.patch import Patch, Refusal, read_patch
from eba.improve.proposers.failures import FailedCase, gather, tally
from eba.runs.folder import RunFolder
from eba.runs.measuring import Measured


@dataclass(frozen=True)
class Past:
    """An earlier round. It has no place for a reason or a figure of validation."""

    patch: Json
    """As proposed."""
    training_gain: float | None
    """Above 0 is better, whichever way the objective runs. None where it was not measured."""
    kept: bool


class Tried(Model):
    patch: Json
    training_gain: float | None
    outcome: Literal["kept", "reverted"]
    refused: Refusal | None = None
    """Why it broke the bounds, which follows from the patch alone."""
    was: bool | int | float | str | None = None
    """The target's value before the round, unless it is a text."""


class Goal(Model):
    metric: str
    better: Literal["higher", "lower"]


class Briefing(Model):
    format: Literal[1] = 1
    objective: Goal
    may_change: dict[str, Bounds]
    values: Json
    """What each target is now."""
    history: list[Tried]
    failures: dict[str, int]
    """How many training cases failed, by class."""
    examples: list[FailedCase]

    @property
    def round(self) -> int:
        return len(self.history) + 1


def brief(
    first: Candidate,
    may_change: Mapping[str, Bounds],
    history: Sequence[Past],
    *,
    training: Measured,
    folder: RunFolder,
    objective: str,
    guards: Sequence[str] = (),
) -> Briefing:
    """`first` is the campaign's first candidate; `training` and `folder` are the present one's."""
    candidate, tried = retraced(first, may_change, history)
    failures = gather(training, folder, objective, guards, turn=len(history))
    better = next(metric.better for metric in training.metrics if metric.name == objective)
    return Briefing(
        objective=Goal(metric=objective, better=better),
        may_change=dict(may_change),
        values={target: candidate.value_of(target) for target in may_change},
        history=tried,
        failures=tally(failures),
        examples=[each for each in failures if each.example is not None],
    )


def retraced(
    first: Candidate, may_change: Mapping[str, Bounds], history: Sequence[Past]
) -> tuple[Candidate, list[Tried]]:
    """The candidate that the kept patches lead to, and the rounds as a proposer sees them."""
    candidate, tried = first, []
    for past in history:
        patch = read_patch(past.patch, candidate, may_change)
        was = None
        if isinstance(patch, Patch) and may_change[patch.target].kind != "text":
            was = candidate.value_of(patch.target)
        tried.append(
            Tried(
                patch=past.patch,
                training_gain=past.training_gain,
                outcome="kept" if past.kept else "reverted",
                refused=patch if isinstance(patch, Refusal) else None,
                was=was,
            )
        )
        if past.kept and isinstance(patch, Patch):
            candidate = candidate.with_value(patch.target, patch.value)
    return candidate, tried
