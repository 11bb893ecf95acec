"""The plans of a campaign: one for training, and one for each look at validation."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from eba.agents.contract import Agent
from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.core.secrets import create_private
from eba.improve.campaign import Campaign, track_of
from eba.improve.entries import SplitSizes
from eba.judges.judge import Panel
from eba.judges.options import JudgeOptions
from eba.runs.options import TrackOptions
from eba.runs.plan import Plan
from eba.runs.planning import plan_from
from eba.runs.track import LooseRecords, Settled, load_track
from eba.tracks.base.tuning import Split, SplitRequest, tuning_of

SECRET = "validation.key"
_FRESH = "Each look draws fresh situations."


def new_secret() -> str:
    return secrets.token_hex(32)


def make_secret(folder: Path) -> None:
    """It is random, since a proposer could work out whatever follows from the campaign file."""
    (folder / SECRET).unlink(missing_ok=True)  # Left by a start that was killed before its log.
    create_private(folder / SECRET, f"eba-validation-key-1 {new_secret()}\n".encode())


def read_secret(folder: Path) -> str:
    return " ".join((folder / SECRET).read_text(errors="replace").split())


def panel_in(options: Mapping[str, TrackOptions]) -> Panel | None:
    """All judged tracks have the same judges."""
    return next((own.panel() for own in options.values() if isinstance(own, JudgeOptions)), None)


class Splits:
    """Making it finds what is amiss with the evaluator, before anything is paid for."""

    def __init__(
        self, campaign: Campaign, file: Path, subject: Agent, *, is_pilot: bool = False
    ) -> None:
        self._campaign = campaign
        self._options = {name: campaign.options_of(name, file.parent) for name in campaign.tracks}
        self._tracks = [load_track(name, own) for name, own in self._options.items()]
        try:
            self._check_subject(subject)
            splits = {name: self._split(name, is_pilot) for name in campaign.tracks}
            self._fixed = {name: split for name, split in splits.items() if split}
            self._check_metrics(self.training(subject), "training")
            if self.reused:
                self._check_metrics(self.validation(subject, "", 1), "validation")
        except EbaError as error:
            # An error with details lists the faults of another file, such as a suite.
            if not (error.file or error.details):
                error.file, error.place = str(file), error.place or "evaluator"
            raise

    @property
    def reused(self) -> bool:
        return bool(self._fixed)

    @property
    def available(self) -> int | None:
        """How many cases the objective's suite has for training and validation together."""
        split = self._fixed.get(self._campaign.tracks[0])
        return split.available if split else None

    def sizes(self) -> dict[str, SplitSizes]:
        asked = self._campaign.evaluator
        fresh = SplitSizes(
            training=asked.training, validation=asked.validation, reused=False, note=_FRESH
        )
        return dict.fromkeys(self._campaign.tracks, fresh) | {
            name: SplitSizes(
                training=own.training_cases,
                validation=own.validation_cases,
                reused=True,
                note=own.note,
            )
            for name, own in self._fixed.items()
        }

    def digest(self) -> str:
        """Of the fixed cases on each side, as they are held in memory."""
        # Logs hold the digest for this order of tracks.
        splits = (self._fixed[name] for name in sorted(self._fixed, reverse=True))
        sides = (side for each in splits for side in (each.training, each.validation))
        return digest([[side.settings.to_json(), side.judging] for side in sides])

    def training(self, subject: Agent) -> Plan:
        fixed = {name: each.training for name, each in self._fixed.items()}
        return self._plan(subject, self._campaign.seed, self._campaign.evaluator.training, fixed)

    def validation(self, subject: Agent, secret: str, look: int) -> Plan:
        fixed = {name: each.validation for name, each in self._fixed.items()}
        seed = int(digest([secret, look])[:13], 16)
        return self._plan(subject, seed, self._campaign.evaluator.validation, fixed)

    def _split(self, track: str, is_pilot: bool) -> Split | None:
        campaign = self._campaign
        request = SplitRequest(
            training=campaign.evaluator.training,
            validation=campaign.evaluator.validation,
            seed=campaign.seed,
            is_guard=track != track_of(campaign.objective.metric),
            is_pilot=is_pilot,
            has_seal=bool(campaign.promotion.seal),
        )
        options = self._options[track]
        return tuning_of(track, options).split(options, request)

    def _plan(self, subject: Agent, seed: int, size: int, fixed: Mapping[str, Settled]) -> Plan:
        settled = {
            name: fixed.get(name)
            or load_track(name, own).settle(replace(own, seed=seed, situations=size))
            for name, own in self._options.items()
        }
        identity = subject.identity([track.capability for track in self._tracks])
        return plan_from(identity, settled, seed, self._campaign.evaluator.repeats)

    def _check_subject(self, subject: Agent) -> None:
        for track in self._tracks:
            if not subject.can(track.capability, first=track is self._tracks[0]):
                why, remedy = subject.lacks(track.capability)
                raise EbaError(f"{why}, which {track.name} needs", place="candidate", remedy=remedy)
        if panel := panel_in(self._options):
            bounds = self._campaign.may_change.get("model")
            choices = bounds.choices if bounds else None
            for model in filter(None, [self._campaign.candidate.model, *(choices or ())]):
                panel.check_independent_of(model)

    def _check_metrics(self, plan: Plan, side: str) -> None:
        unplayed = LooseRecords([])
        names = [metric.name for track in self._tracks for metric in track.metrics(plan, unplayed)]
        for name in self._campaign.metrics:
            if name not in names:
                raise EbaError(
                    f"the {side} cases do not measure {name}",
                    place="guards" if name in self._campaign.guards else "objective.metric",
                    remedy=f"Choose: {', '.join(names)}.",
                )
