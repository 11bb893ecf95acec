"""`eba seal announce`, `open`, `retire`, `check` and `show`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.agents.options import Concurrency, MaxRetries, NoSchema, SubjectOptions, Timeout
from eba.commands.function import command
from eba.commands.results import Result, sentences
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import RESULT, SUBJECT, Argument, Option, Options
from eba.core.text import counted, printable
from eba.files.options import IdColumn, TableOptions
from eba.runs.options import Jobs

if TYPE_CHECKING:
    from eba.agents.contract import Agent
    from eba.seal.opening import Announcement
    from eba.seal.records import Opening
    from eba.seal.state import SealState
    from eba.seal.steward import SealSteward
    from eba.seal.submissions import Subject, Submission

Folder = Annotated[Path, Argument("The seal's public folder.")]


class StewardsRequest(Options):
    folder: Folder
    key: Annotated[Path, Option("The steward's key, outside that folder.")]


class AnnounceRequest(StewardsRequest, SubjectOptions, TableOptions):
    predictions: Annotated[
        Path | None, Option("Predictions for a sealed suite's questions.", section=SUBJECT)
    ] = None
    against: Annotated[
        object, Option("The comparator: an agent, or a candidate's .json or .toml.", "SPEC|FILE")
    ] = None
    against_predictions: Annotated[
        Path | None, Option("A comparator that is a file of predictions.")
    ] = None
    suite: Annotated[Path | None, Option("The file that a sealed sandbox was made from.")] = None
    id: IdColumn = "case_id"
    no_schema: NoSchema = False
    timeout: Timeout = None

    @contextmanager
    def submitted(
        self, max_retries: int | None = None
    ) -> Iterator[tuple["SealSteward", "Submission", "Submission | None"]]:
        """The steward, the candidate and its comparator."""
        from eba.agents.contract import Agent
        from eba.seal.steward import SealSteward
        from eba.seal.submissions import submission_of

        steward = SealSteward(self.folder, self.key)
        gold = steward.gold().with_suite(self.suite)
        with ExitStack() as agents:

            def submit(subject: "Subject") -> "Submission":
                if isinstance(subject, Agent):
                    agents.callback(subject.close)
                submission = submission_of(subject, gold, steward.commitment)
                for note in submission.notes:
                    print(printable(note), file=sys.stderr)
                return submission

            candidate = submit(self._candidate(max_retries))
            comparator = self._comparator(max_retries)
            yield steward, candidate, submit(comparator) if comparator else None

    def _candidate(self, max_retries: int | None) -> "Subject":
        from eba.agents.factory import choose_agent

        ways = ("candidate", "agent", "model", "predictions")
        if sum(getattr(self, name) is not None for name in ways) != 1:
            raise EbaError("name exactly one candidate", remedy=f"Use one of {_flags(*ways)}.")
        whole = self.candidate or self.predictions
        if whole and (self.prompt is not None or self.param or self.setting or self.memory):
            remedy = f"Leave out {_flags('prompt', 'param', 'setting', 'memory')}."
            raise EbaError("is the whole candidate", file=whole, remedy=remedy)
        if self.predictions:
            return self._answers_in(self.predictions)
        if self.candidate:
            return self._candidate_in(self.candidate, max_retries)
        return choose_agent(
            self.agent,
            self.model,
            settings=self.setting,
            prompt=self.prompt,
            parameters=self.param,
            memory=self.memory,
            timeout=self.timeout,
            schema=not (self.model and self.no_schema),
            max_retries=max_retries if self.model else None,
        )

    def _comparator(self, max_retries: int | None) -> "Subject | None":
        from eba.agents.factory import choose_agent

        if self.against is None:
            return self._answers_in(self.against_predictions) if self.against_predictions else None
        if self.against_predictions:
            remedy = f"Use {flag('against')} or {flag('against_predictions')}."
            raise EbaError("name at most one comparator", remedy=remedy)
        named = str(self.against) if isinstance(self.against, str | Path) else ""
        if named.lower().endswith((".json", ".toml")) and not named.startswith("cmd:"):
            return self._candidate_in(Path(named), max_retries)
        return choose_agent(self.against, None, timeout=self.timeout)

    def _candidate_in(self, path: Path, max_retries: int | None) -> "Agent":
        from eba.agents.candidate import read_candidate

        candidate = read_candidate(path)
        # One of the two subjects may be a model and the other not.
        return candidate.subject(
            path.parent,
            timeout=self.timeout,
            schema=not (candidate.model and self.no_schema),
            max_retries=max_retries if candidate.model else None,
        )

    def _answers_in(self, path: Path) -> "Subject":
        from eba.tracks.base.seal import AnswersFile

        return AnswersFile(path, self.id, TableOptions.taken_from(self))


def _flags(*names: str) -> str:
    return f"{', '.join(map(flag, names[:-1]))} and {flag(names[-1])}"


@command(AnnounceRequest)
def announce_candidate(request: AnnounceRequest) -> "Result[Announcement]":
    """Name a candidate, and perhaps its comparator, in the public log. Nothing is scored.

    Returns: A `Result` with the hashes of both, and the number of openings left.

    Example: eba seal announce final --key steward.key --agent mine.py --against careful

    Example: eba.announce_candidate("final", key="steward.key", agent="mine.py", against="careful")
    """
    from eba.seal.opening import announce

    with request.submitted() as submitted:
        announced = announce(*submitted)
    own, other = announced.candidate, announced.against
    document = sentences(
        f"Announced {own.name}" + (f", against {other.name}." if other else "."),
        f"Its agent hash: {own.hash}",
        f"Publish {request.folder} again, then run eba seal open with the same options. "
        f"Left: {counted(announced.openings_left, 'opening')}.",
    )
    return Result(announced, document)


class OpenRequest(AnnounceRequest):
    max_retries: MaxRetries = None
    jobs: Jobs = 1
    concurrency: Concurrency = None


@command(OpenRequest)
def open_seal(request: OpenRequest) -> "Result[Opening]":
    """Score an announced candidate, once. Refused, worse, broken or blocked exits 1.

    Returns: A `Result` with the signed opening: its gate, scores and comparison.

    Example: eba seal open final --key steward.key --agent mine.py --against careful

    Example: eba.open_seal("final", key="steward.key", agent="mine.py", against="careful")
    """
    from eba.runs.execution import Execution
    from eba.seal.folder import opening_name
    from eba.seal.opening import open_once
    from eba.seal.report import opening_document

    with request.submitted(request.max_retries) as submitted:
        opening = open_once(*submitted, Execution(request.jobs, request.concurrency))
    footer = [f"The signed record: {request.folder / opening_name(opening.number)}"]
    return Result(opening, opening_document(opening), footer=footer, failed=opening.has_failed)


@command(StewardsRequest)
def retire_seal(request: StewardsRequest) -> "Result[SealState]":
    """End the seal for good, and put its gold in the public folder.

    Returns: A `Result` with the seal's state.

    Example: eba seal retire final --key steward.key

    Example: eba.retire_seal("final", key="steward.key")
    """
    from eba.seal.folder import REVEALED
    from eba.seal.steward import SealSteward, retire

    retire(SealSteward(request.folder, request.key))
    lead = (
        f"The gold is in {request.folder / REVEALED}. Anyone can now test it with eba seal check."
    )
    return state_result(request.folder, lead)


def state_result(folder: Path, lead: str) -> "Result[SealState]":
    from eba.seal.report import seal_document
    from eba.seal.state import state_of

    state = state_of(folder)
    return Result(state, seal_document(state, [lead], figures=False))


class CheckRequest(Options):
    folder: Folder
    public_key: Annotated[str | None, Option("The steward's, as you learnt it.", "KEY|FILE")] = None
    head: Annotated[
        str | None,
        Option("The seal's digest, or a head of its log that you noted earlier.", "DIGEST"),
    ] = None


@command(CheckRequest)
def check_seal(request: CheckRequest) -> "Result[SealState]":
    """Verify every file, signature and rule of a seal, with no secret. A fault exits 1.

    Returns: A `Result` with the seal's state, and what was `checked`. A fault raises an `EbaError`.

    Example: eba seal check final

    Example: eba.check_seal("final", public_key="steward.pub")
    """
    from eba.files.public_keys import read_public_key
    from eba.seal.report import seal_document
    from eba.seal.state import check

    steward = None if request.public_key is None else read_public_key(request.public_key)
    state = check(request.folder, steward=steward, head=request.head)
    lead = ["Intact: the commitment, every file, and each entry of the log."]
    if state.retired_at:
        lead.append("The revealed gold is what was committed to, and the questions are its own.")
    if not (steward or request.head):
        lead.append(f"Who signed it was not checked: give {flag('public_key')} or {flag('head')}.")
    return Result(state, seal_document(state, lead, figures=False))


class ShowRequest(Options):
    folder: Folder
    out: Annotated[
        Path | None, Option("Write it as a page too, ending in .html.", section=RESULT)
    ] = None


@command(ShowRequest)
def show_seal(request: ShowRequest) -> "Result[SealState]":
    """List a seal's terms, candidates, refusals and openings.

    Returns: A `Result` with the seal's `commitment`, `candidates`, `openings` and `refusals`.

    Example: eba seal show final --out final.html

    Example: eba.show_seal("final")
    """
    from eba.files.overwriting import check_output, matching
    from eba.files.writing import write_text
    from eba.seal.folder import SealFolder
    from eba.seal.report import seal_document
    from eba.seal.state import state_of

    if out := request.out:
        SealFolder(request.folder).require_outside(out)
        if out.suffix.lower() not in (".html", ".htm"):
            raise EbaError("is not a page's name", file=out, remedy="End it with .html.")
        check_output(out, matching(rb"(?s)<title>The seal .*<footer>Made by EBA "))
    state = state_of(request.folder)
    document = seal_document(state)
    if out:
        from eba.report.page import as_html

        write_text(out, as_html(document))
    return Result(state, document)
