"""Measures a campaign's candidates, and never while a frozen part differs."""

import shutil
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from eba.agents.candidate import Candidate
from eba.agents.contract import Agent
from eba.core.errors import Stopped
from eba.core.flags import flag
from eba.improve.cost import NO_COST, Cost, Costs, costs_in
from eba.improve.frozen import Halted, check_frozen
from eba.improve.log import RUNS, Log
from eba.improve.splits import Splits, read_secret
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.measuring import Measured, measure
from eba.runs.plan import Plan

_READ_WHILE_RUNNING = {"agent_code", "scoring_code"}
"""Workers load these from the disk. The other parts are held in memory."""


def subject_of(candidate: Candidate, file: Path, how: Execution) -> Agent:
    """`file` is the campaign's."""
    retries = {"max_retries": how.max_retries} if candidate.model else {}
    return candidate.subject(file.parent, timeout=how.timeout, **retries)


class Evaluator:
    """Each measurement has a name, which is that of its folder under `runs/`."""

    def __init__(self, file: Path, splits: Splits, log: Log, how: Execution) -> None:
        self._file, self._splits, self._log, self._how = file, splits, log, how
        self._secret = read_secret(log.folder)
        self._incumbent: tuple[str, Measured] | None = None

    def folder(self, name: str) -> RunFolder:
        return RunFolder(self._log.folder / RUNS / name)

    def check_frozen(self) -> None:
        check_frozen(self._log, self._file)

    def cost_of(self, names: Iterable[str], proposer: Cost = NO_COST) -> Costs:
        return costs_in(map(self.folder, names), proposer)

    def training_plan(self, candidate: Candidate) -> Plan:
        with closing(subject_of(candidate, self._file, self._how)) as subject:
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
        folder, subject = self.folder(name), subject_of(candidate, self._file, self._how)
        measured = measure(
            plan_for(subject),
            subject,
            folder,
            self._how,
            keep_materials=keep_materials,
            label=None if subject.form == "python" else name,
            gate_only=True,
        )
        try:
            self.check_frozen()
        except Halted as halted:
            if _READ_WHILE_RUNNING.intersection(halted.parts):
                shutil.rmtree(folder.path)
            raise
        if not measured.complete:
            raise missing(measured, folder.path, try_again())
        return measured


def try_again() -> str:
    return f"Run the same command again. If a patch can never be measured, add {flag('abandon')}."


def missing(measured: Measured, folder: Path, remedy: str) -> Stopped:
    whose = sorted({failure.whose for failure in measured.provenance.failures})
    cause = f"cases or verdicts are missing ({', '.join(whose) or 'not played'})"
    error = Stopped(f"{cause}, so nothing was decided", file=folder, remedy=remedy)
    error.details = [failure.message for failure in measured.provenance.failures[:3]]
    return error
