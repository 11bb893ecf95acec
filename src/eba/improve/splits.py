"""The plans of a campaign: one for training, and one for each look at validation."""

import secrets
from collections.abc import Mapping
from pathlib import Path

from eba.agents.contract import Agent
from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.core.secrets import create_private
from eba.improve.campaign import Campaign
from eba.improve.dividing import Divided, divide_agency, divide_forecast
from eba.judges.judge import Panel, panel_of
from eba.runs.plan import Plan
from eba.runs.planning import plan_from
from eba.runs.track import LooseRecords, Settled, load_track
from eba.tracks.agency.options import AgencyOptions
from eba.tracks.forecast.checks.validation import load_checked
from eba.tracks.forecast.suites.problems import Problems
from eba.tracks.steward.options import StewardOptions

SECRET = "validation.key"
_FRESH = "Each look draws fresh situations."


def new_secret() -> str:
    return secrets.token_hex(32)


def make_secret(folder: Path) -> None:
    """Random, since whatever follows from the campaign file, a proposer could work out."""
    (folder / SECRET).unlink(missing_ok=True)  # Left by a start that was killed before its log.
    create_private(folder / SECRET, f"eba-validation-key-1 {new_secret()}\n".encode())


def read_secret(folder: Path) -> str:
    return " ".join((folder / SECRET).read_text(errors="replace").split())


def panel_in(campaign: Campaign) -> Panel | None:
    evaluator = campaign.evaluator
    return panel_of(
        evaluator.judge,
        evaluator.judge_setting,
        repeats=evaluator.judge_repeats,
        allow_self_judging=evaluator.allow_self_judging,
    )


def suite_in(campaign: Campaign, base: Path, track: str) -> str | Path:
    """A bundled suite's name, or a file."""
    bundled = load_track(track).suites
    named: Mapping[str, str] = {str(key): name for key, name in campaign.evaluator.suite.items()}
    name = named.get(track, bundled[0])
    return name if name in bundled else base / name


def splits_of(campaign: Campaign, file: Path, subject: Agent, *, exact: bool = True) -> "Splits":
    """With the campaign file named in any error that names no other."""
    try:
        return Splits(campaign, file.parent, subject, exact=exact)
    except Problems:
        raise
    except EbaError as error:
        if not error.file:
            error.file, error.place = str(file), error.place or "evaluator"
        raise


class Splits:
    def __init__(self, campaign: Campaign, base: Path, subject: Agent, *, exact: bool) -> None:
        self._campaign = campaign
        self._tracks = [load_track(name) for name in campaign.tracks]
        for track in self._tracks:
            if not subject.can(track.capability, first=track is self._tracks[0]):
                why, remedy = subject.lacks(track.capability)
                raise EbaError(f"{why}, which {track.name} needs", place="candidate", remedy=remedy)
        self._fixed: dict[str, Divided] = {}
        if "forecast" in campaign.tracks:
            checked = load_checked(suite_in(campaign, base, "forecast"))
            if checked.problems:
                remedy = "Mend them, or set the cases aside with eba forecast check --quarantine."
                raise Problems(checked.problems, remedy)
            self._fixed["forecast"] = divide_forecast(checked.suite, campaign, exact=exact)
        if "agency" in campaign.tracks:
            self._fixed["agency"] = divide_agency(self._whole_agency(base, subject), campaign)
        self._check_metrics(self.training(subject), "training")
        if self.reused:
            self._check_metrics(self.validation(subject, "", 1), "validation")

    @property
    def reused(self) -> bool:
        return bool(self._fixed)

    @property
    def available(self) -> int | None:
        """How many cases the objective's suite has for training and validation together."""
        divided = self._fixed.get(self._campaign.objective.metric.split(".")[0])
        return divided.available if divided else None

    def described(self) -> Json:
        sizes = self._campaign.evaluator.model_dump(include={"training", "validation"})
        fresh = {**sizes, "reused": False, "note": _FRESH}
        return {
            name: self._fixed[name].described if name in self._fixed else fresh
            for name in self._campaign.tracks
        }

    def digest(self) -> str:
        """Of the fixed cases on each side, as they are held in memory."""
        sides = (side for each in self._fixed.values() for side in (each.training, each.validation))
        return digest([[side.settings.to_json(), side.judging] for side in sides])

    def training(self, subject: Agent) -> Plan:
        fixed = {name: each.training for name, each in self._fixed.items()}
        return self._plan(subject, self._campaign.seed, self._campaign.evaluator.training, fixed)

    def validation(self, subject: Agent, secret: str, look: int) -> Plan:
        fixed = {name: each.validation for name, each in self._fixed.items()}
        seed = int(digest([secret, look])[:13], 16)
        return self._plan(subject, seed, self._campaign.evaluator.validation, fixed)

    def _plan(self, subject: Agent, seed: int, size: int, fixed: Mapping[str, Settled]) -> Plan:
        campaign = self._campaign
        options = StewardOptions(
            world=campaign.worlds,
            situations=size,
            horizon=campaign.evaluator.horizon,
            planner=0,
            seed=seed,
        )
        return self._of(
            subject, seed, {t.name: fixed.get(t.name) or t.settle(options) for t in self._tracks}
        )

    def _of(self, subject: Agent, seed: int, settled: Mapping[str, Settled]) -> Plan:
        return plan_from(
            subject.identity([track.capability for track in self._tracks]),
            settled,
            seed,
            self._campaign.evaluator.repeats,
        )

    def _whole_agency(self, base: Path, subject: Agent) -> Plan:
        campaign, evaluator = self._campaign, self._campaign.evaluator
        panel = panel_in(campaign)
        assert panel
        choices = campaign.may_change["model"].choices if "model" in campaign.may_change else None
        for model in filter(None, [campaign.candidate.model, *(choices or ())]):
            panel.check_independent_of(model)
        options = AgencyOptions(
            judge=evaluator.judge,
            judge_setting=evaluator.judge_setting,
            judge_repeats=evaluator.judge_repeats,
            turns=1 if evaluator.turns is None else evaluator.turns,
            dimension=evaluator.dimension,
            suite=suite_in(campaign, base, "agency"),
            encoding=evaluator.encoding,
            rubric=[base / name for name in evaluator.rubric],
        )
        return self._of(subject, 0, {"agency": load_track("agency").settle(options)})

    def _check_metrics(self, plan: Plan, side: str) -> None:
        """Before anything is paid for."""
        unplayed = LooseRecords([])
        names = [metric.name for track in self._tracks for metric in track.metrics(plan, unplayed)]
        for name in self._campaign.metrics:
            if name not in names:
                raise EbaError(
                    f"the {side} cases do not measure {name}",
                    place="guards" if name in self._campaign.guards else "objective.metric",
                    remedy=f"Choose: {', '.join(names)}.",
                )
