"""Announces a candidate, and opens the seal for it. The log says so before any case is asked."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Literal, NoReturn

from eba.comparison.verdicts import compare_metrics
from eba.core.errors import EbaError, Stopped
from eba.core.model import Model
from eba.core.scoring_version import described
from eba.core.text import counted
from eba.core.version import __version__
from eba.files.hash_chain import now
from eba.runs.execution import Execution, check_execution, is_model
from eba.runs.faults import broken_parts
from eba.runs.gate import BLOCKED
from eba.runs.preflight import check_models
from eba.runs.scoring_changes import changes_to
from eba.runs.track import read_scores
from eba.seal.aggregates import SealedComparison, sealed_comparison
from eba.seal.log import Announced, Began, Continued, Log, LoggedSubject, Scored
from eba.seal.records import FORMAT, Commitment, Names, Opening, UnsignedOpening, signed
from eba.seal.scoring import (
    CONTINUE,
    Readings,
    check_comparable,
    readings_file,
    readings_of,
    work_folder,
)
from eba.seal.steward import SealSteward
from eba.seal.submissions import Submission


class Announcement(Model):
    format: Literal[1] = FORMAT
    seal: str
    candidate: LoggedSubject
    against: LoggedSubject | None
    announced_at: str
    openings_left: int
    head: str


def announce(
    steward: SealSteward, candidate: Submission, against: Submission | None = None
) -> Announcement:
    """Until it is opened, a candidate may be announced again, and the latest entry stands."""
    if against and against.content == candidate.content:
        remedy = "Name another comparator, or none."
        raise EbaError("the candidate and its comparator are the same", remedy=remedy)
    own, other = candidate.identity, against.identity if against else None
    with steward.writing() as log:
        _refuse_if_retired(steward, log, own)
        if began := log.latest(Began, own.content):
            _refuse_second_opening(steward, log, own, began)
        _refuse_if_used_up(steward, log, own)
        entry = log.latest(Announced, own.content)
        if not entry or (entry.candidate, entry.against) != (own, other):
            steward.record(log, entry := Announced(candidate=own, against=other))
        return Announcement(
            seal=log.commitment.digest,
            candidate=own,
            against=other,
            announced_at=entry.at,
            openings_left=log.openings_left,
            head=log.head,
        )


def open_once(
    steward: SealSteward,
    candidate: Submission,
    against: Submission | None = None,
    how: Execution | None = None,
) -> Opening:
    """The same call continues an opening that was cut short."""
    how = how or Execution()
    own, other = candidate.identity, against.identity if against else None
    subjects = [each for each in (candidate, against) if each]
    # Whatever can fail is checked before the log's entry, so that it costs no opening.
    executions = [_execution_for(steward, each, how) for each in subjects]
    with ExitStack() as held:
        with steward.writing() as log:
            is_free = steward.claim_scoring(held)
            announced = _check_is_allowed(steward, log, own, other, is_free=is_free)
            _prepare(steward, log, subjects, how)
            began = log.latest(Began, own.content)
            number = began.number if began else log.openings_used + 1
            kind = Continued if began else Began
            steward.record(log, kind(number=number, candidate=own, against=other))
        try:
            labelled = zip(subjects, executions, ("Candidate", "Comparator"), strict=False)
            readings = [readings_of(steward, *each) for each in labelled]
        except KeyboardInterrupt:
            raise Stopped("the opening was interrupted", remedy=CONTINUE) from None
        comparison = _comparison(steward.commitment, *readings) if against else None
        with steward.writing() as log:
            facts = _opening(log, number, announced, readings[0], comparison)
            opening = Opening.model_validate(signed(steward.key.signer, "opening", facts.to_json()))
            scored = Scored(number=number, candidate=own, against=other, opening=opening)
            steward.record(log, scored)
            steward.publish_openings(log)
    return opening


def _must_be_asked(steward: SealSteward, subject: Submission) -> bool:
    return subject.agent is not None and not readings_file(steward, subject.content).exists()


def _execution_for(steward: SealSteward, subject: Submission, how: Execution) -> Execution:
    if not (subject.agent and _must_be_asked(steward, subject)):
        return how
    own = Execution(how.jobs, how.concurrency if subject.agent.is_async else None)
    check_execution(subject.plan, subject.agent, own)
    if is_model(subject.agent):
        subject.agent.connect()
    return own


def _check_is_allowed(
    steward: SealSteward,
    log: Log,
    own: LoggedSubject,
    other: LoggedSubject | None,
    *,
    is_free: bool,
) -> Announced:
    """`is_free` says that no other opening is being scored."""
    _refuse_if_retired(steward, log, own)
    began, announced = log.latest(Began, own.content), log.latest(Announced, own.content)
    if began and (log.latest(Scored, own.content) or not is_free):
        _refuse_second_opening(steward, log, own, began)
    if not announced or announced.candidate != own:
        if announced or own.name in {each.candidate.name for each in log.of_kind(Announced)}:
            cause = f"{own.name} is not as it was announced: its code, name or settings differ"
            steward.refuse(log, own, "changed", cause, "Restore it, or announce it as it is now.")
        cause = f"{own.name} was not announced"
        steward.refuse(log, own, "unannounced", cause, "Run eba seal announce first.")
    if announced.against != other:
        name = announced.against.name if announced.against else "none"
        cause = f"the comparator is not the one that was announced ({name})"
        steward.refuse(log, own, "other_comparator", cause, "Repeat the announcement's options.")
    if not began:
        _refuse_if_used_up(steward, log, own)
    if not is_free:
        cause, remedy = "another candidate is being scored", "Try again when that has ended."
        raise EbaError(cause, file=steward.folder.path, remedy=remedy)
    return announced


def _refuse_if_retired(steward: SealSteward, log: Log, candidate: LoggedSubject) -> None:
    if log.retired_at:
        cause, remedy = "the seal is retired, and its gold is public", "Make a new seal."
        steward.refuse(log, candidate, "retired", cause, remedy)


def _refuse_if_used_up(steward: SealSteward, log: Log, candidate: LoggedSubject) -> None:
    if log.openings_left < 1:
        cause = f"the seal allows {counted(log.commitment.most_openings, 'opening')}; none is left"
        steward.refuse(log, candidate, "used_up", cause, "Make a seal of new cases.")


def _refuse_second_opening(
    steward: SealSteward, log: Log, candidate: LoggedSubject, began: Began
) -> NoReturn:
    cause = f"this candidate has had its opening: number {began.number}, as {began.candidate.name}"
    remedy = "Read it with eba seal show."
    if not log.latest(Scored, candidate.content):
        remedy = "If that is no longer running, continue it with the same eba seal open."
    steward.refuse(log, candidate, "second_opening", cause, remedy)


def _prepare(
    steward: SealSteward, log: Log, subjects: Sequence[Submission], how: Execution
) -> None:
    """Work folders are made before the log's entry, so one that is missing after it was lost."""
    for each in subjects:
        check_comparable(steward, each)
    waiting = [each for each in subjects if _must_be_asked(steward, each)]
    for each in waiting:
        has_folder = work_folder(steward, each.content).is_dir()
        was_lost = log.involves(Began, each.content) and not has_folder
        if was_lost or log.involves(Scored, each.content):
            cause = f"{each.name} was asked before, and its answers are gone"
            remedy = f"Restore {steward.state}. No subject is asked twice."
            steward.refuse(log, subjects[0].identity, "answers_lost", cause, remedy)
    for each in waiting:
        work_folder(steward, each.content).mkdir(parents=True, exist_ok=True)
    for each in waiting:
        assert each.agent
        list(check_models(each.plan, each.agent, {}, how))


def _comparison(
    commitment: Commitment, after: Readings, before: Readings
) -> SealedComparison | None:
    shared = {each.name for each in after.metrics} & {each.name for each in before.metrics}
    if not shared:
        return None
    compared = compare_metrics(
        before.metrics,
        after.metrics,
        margins={name: each for name, each in commitment.margins.items() if name in shared},
        blocked=after.gate.status == BLOCKED,
        faulty=broken_parts(read_scores(before.scores)) | broken_parts(read_scores(after.scores)),
    )
    return sealed_comparison(compared, after.metrics, commitment.smallest_group)


def _opening(
    log: Log,
    number: int,
    announced: Announced,
    readings: Readings,
    comparison: SealedComparison | None,
) -> UnsignedOpening:
    commitment, own, other = log.commitment, announced.candidate, announced.against
    cautions = list(commitment.cautions)
    # The scores are older than today if the candidate was once a comparator.
    if changes := changes_to(commitment.tracks, readings.scoring_version, "scorecard"):
        kept = "The candidate's own scores were kept from an earlier opening."
        cautions.append(f"{kept} {described(changes)}")
    return UnsignedOpening(
        seal=commitment.digest,
        steward=commitment.steward,
        number=number,
        openings_used=log.openings_used,
        most_openings=commitment.most_openings,
        candidate=own.hash,
        against=other.hash if other else None,
        names=Names(candidate=own.name, against=other.name if other else None),
        announced_at=announced.at,
        scored_at=now(),
        sittings=1 + sum(each.number == number for each in log.of_kind(Continued)),
        eba=__version__,
        cautions=cautions,
        complete=True,
        gate=readings.gate,
        scores=readings.scores,
        comparison=comparison,
        scoring_version=readings.scoring_version,
    )
