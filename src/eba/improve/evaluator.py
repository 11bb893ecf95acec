"""Where a campaign's candidates are measured: never while a frozen part differs."""

import shutil
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from eba.agents.candidate import Candidate
from eba.agents.contract import Agent, Usage
from eba.core.errors import Mismatch, Stopped
from eba.core.hashing import Json
from eba.core.scoring_version import KEY, described, scoring_version
from eba.improve.campaign import Campaign
from eba.improve.frozen import changed_parts, in_words
from eba.improve.log import RUNS, Log
from eba.improve.splits import Splits, read_secret
from eba.improve.summary import added
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.measuring import Measured, measure
from eba.runs.plan import Plan
from eba.runs.scoring_changes import changes_to
from eba.runs.store import JUDGES, Store
from eba.runs.track import SUBJECT

AGAIN = "Run the same command again. If a patch can never be measured, add --abandon."
_READ_WHILE_RUNNING = {"agent_code", "scoring_code"}
"""Workers load these from the disk. The other parts are held in memory."""


class Halted(Mismatch):
    def __init__(self, parts: list[str], log: Log) -> None:
        remedy = "Restore it and run the same command, or begin anew with another --out."
        if "scoring_code" in parts:
            remedy = _about_the_scoring(log) or remedy
        super().__init__(
            f"the campaign stopped, because something frozen has changed: {in_words(parts)}",
            file=log.folder,
            remedy=remedy,
        )
        self.parts = parts


def _about_the_scoring(log: Log) -> str | None:
    """None where it is not EBA's that changed, but that of another package's world or track."""
    began = log.entries[0]
    if KEY not in began:
        why = "It froze that EBA's source code, as scoring had no version yet."
    elif began[KEY] > scoring_version():
        why = f"Its scoring version is {began[KEY]}, and this EBA's is {scoring_version()}."
    elif not (why := described(changes_to(began["splits"], began[KEY]))):
        return None
    return (
        f"The campaign began under EBA {began['eba']}. {why} Use that EBA to play on or promote. "
        "This one can report it, release it, and end it with --end."
    )


def halt(log: Log, parts: list[str]) -> Halted:
    """Log the stop, once."""
    if log.entries[-1].get("parts") != parts:
        detail = f"Something frozen has changed: {in_words(parts)}."
        log.append("stopped", {"reason": "changed", "detail": detail, "parts": parts})
    return Halted(parts, log)


def check_frozen(log: Log, file: Path) -> None:
    if parts := changed_parts(log.entries[0]["frozen"], file, log.folder):
        raise halt(log, parts)


def subject_of(candidate: Candidate, campaign: Campaign, file: Path, how: Execution) -> Agent:
    retries = {"max_retries": how.max_retries} if candidate.model else {}
    return candidate.subject(file.parent, timeout=campaign.evaluator.timeout, **retries)


class Bench:
    def __init__(self, campaign: Campaign, file: Path, splits: Splits, log: Log, how: Execution):
        self._campaign, self._file, self._splits = campaign, file, splits
        self._log, self._how = log, how
        self._secret = read_secret(log.folder)
        self._incumbent: tuple[str, Measured] | None = None

    def folder(self, name: str) -> RunFolder:
        return RunFolder(self._log.folder / RUNS / name)

    def check_frozen(self) -> None:
        check_frozen(self._log, self._file)

    def cost_of(self, names: Iterable[str], proposer: Json | None = None) -> Json:
        return cost_in(map(self.folder, names), proposer)

    def training_plan(self, candidate: Candidate) -> Plan:
        with closing(subject_of(candidate, self._campaign, self._file, self._how)) as subject:
            return self._splits.training(subject)

    def incumbent(self, candidate: Candidate, name: str) -> Measured:
        """On training cases. It serves every round until a patch is kept."""
        if self._incumbent and self._incumbent[0] == name:
            self.check_frozen()
        else:
            self._incumbent = name, self.on_training(candidate, name)
        return self._incumbent[1]

    def on_training(self, candidate: Candidate, name: str) -> Measured:
        return self._measured(candidate, name, self._splits.training, keep_materials=True)

    def on_validation(self, candidate: Candidate, name: str, look: int) -> Measured:
        def plan_for(subject: Agent) -> Plan:
            return self._splits.validation(subject, self._secret, look)

        try:
            return self._measured(candidate, name, plan_for, keep_materials=False)
        except Stopped as stopped:
            # A failure's message may quote a case, and a person at this terminal may propose.
            stopped.details = []
            raise

    def _measured(
        self,
        candidate: Candidate,
        name: str,
        plan_for: Callable[[Agent], Plan],
        *,
        keep_materials: bool,
    ) -> Measured:
        """The subject is loaded anew, so that it carries nothing from one run to the next."""
        self.check_frozen()
        folder, how = self.folder(name), self._how
        subject = subject_of(candidate, self._campaign, self._file, how)
        label = None if subject.form == "python" else name
        measured = measure(
            plan_for(subject),
            subject,
            folder,
            how,
            keep_materials=keep_materials,
            label=label,
            gate_only=True,
        )
        try:
            self.check_frozen()
        except Halted as halted:
            if _READ_WHILE_RUNNING.intersection(halted.parts):
                shutil.rmtree(folder.path)
            raise
        if not measured.complete:
            raise missing(measured, folder.path, AGAIN)
        return measured


def missing(measured: Measured, folder: Path, remedy: str) -> Stopped:
    whose = sorted({failure.whose for failure in measured.provenance.failures})
    cause = f"cases or verdicts are missing ({', '.join(whose) or 'not played'})"
    error = Stopped(f"{cause}, so nothing was decided", file=folder, remedy=remedy)
    error.details = [failure.message for failure in measured.provenance.failures[:3]]
    return error


def cost_in(folders: Iterable[RunFolder], proposer: Json | None = None) -> Json:
    """From the stores, so that it counts every sitting, and runs that were never finished."""
    subject, judge = list[Json](), list[Json]()
    for folder in folders:
        if folder.store.exists():
            with Store(folder.store) as store:
                subject += [*map(_cost, store.usages()), store.other_tokens(SUBJECT).to_json()]
                judge += [*map(_cost, store.cache.usages()), store.other_tokens(JUDGES).to_json()]
    asked = proposer or {}
    uncounted = 0 if "input_tokens" in asked else asked.get("calls", 0)
    return {
        "subject": added(subject),
        "judge": added(judge),
        "proposer": added([{"uncounted": uncounted, **asked}]),
    }


def _cost(usage: Usage) -> Json:
    return {**usage.to_json(), "calls": 1, "uncounted": int(usage.input_tokens is None)}
