"""A seal's state, and the check of its public folder. Neither needs a secret."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from eba.core.errors import Mismatch
from eba.core.model import Model, Omitted
from eba.seal.folder import (
    COMMITMENT,
    LOG,
    QUESTIONS,
    RESTORE,
    REVEALED,
    SALT,
    SealFolder,
    opening_name,
    sha256,
)
from eba.seal.log import Announced, Began, Created, Log, LoggedSubject, Refusal, Scored
from eba.seal.records import (
    FORMAT,
    SALT_BYTES,
    Commitment,
    Opening,
    read_commitment,
    read_opening,
    salted,
)
from eba.seal.steward import read_gold


class Candidate(LoggedSubject):
    against: LoggedSubject | None
    announced_at: str
    status: Literal["announced", "unfinished", "scored"]
    opening: int | None


class RefusedAttempt(Model):
    at: str
    reason: str
    candidate: LoggedSubject


class Checked(Model):
    """What `eba seal check` could check, beyond the files and the log."""

    entries: int
    steward: bool
    head: bool
    gold: bool


class SealState(Model):
    format: Literal[1] = FORMAT
    seal: str
    head: str
    commitment: Commitment
    retired_at: str | None
    openings_used: int
    candidates: list[Candidate]
    openings: list[Opening]
    refusals: list[RefusedAttempt]
    checked: Omitted[Checked] = None


def state_of(path: Path) -> SealState:
    """From the commitment and the log, whose signatures must hold."""
    return _state(Log.read(SealFolder(path), read_commitment(path)))


def _state(log: Log, checked: Checked | None = None) -> SealState:
    latest = {each.candidate.content: each for each in log.of_kind(Announced)}
    return SealState(
        seal=log.commitment.digest,
        head=log.head,
        commitment=log.commitment,
        retired_at=log.retired_at,
        openings_used=log.openings_used,
        candidates=[_candidate(log, each) for each in latest.values()],
        openings=log.openings,
        refusals=[
            RefusedAttempt(at=each.at, reason=each.reason, candidate=each.candidate)
            for each in log.of_kind(Refusal)
        ],
        checked=checked,
    )


def _candidate(log: Log, announced: Announced) -> Candidate:
    content = announced.candidate.content
    began, scored = log.latest(Began, content), log.latest(Scored, content)
    return Candidate(
        **dict(announced.candidate),
        against=announced.against,
        announced_at=announced.at,
        status="scored" if scored else "unfinished" if began else "announced",
        opening=began.number if began else None,
    )


def check(path: Path, *, steward: str | None = None, head: str | None = None) -> SealState:
    """`head` is one that the log is known to have had. The seal's digest is its first."""
    folder = SealFolder(path)
    log = Log.read(folder, read_commitment(path))
    faults = [*_faults_of_files(folder, log), *_faults_of_openings(folder, log)]
    if steward is not None and steward != log.commitment.steward:
        faults.append(f"{COMMITMENT} is signed with another key than the one given")
    if head is not None and not log.has_had(head.strip().lower()):
        faults.append(f"{LOG} never had the head given: it was cut, rewritten or is another seal's")
    if log.retired_at and not faults:
        faults += _faults_of_revealed(folder, log.commitment)
    if faults:
        error = Mismatch("the seal fails its check", file=path, remedy=RESTORE)
        error.details = faults
        raise error
    checked = Checked(
        entries=len(log.events),
        steward=steward is not None,
        head=head is not None,
        gold=bool(log.retired_at),
    )
    return _state(log, checked)


def _faults_of_files(folder: SealFolder, log: Log) -> Iterator[str]:
    digests = {**log.of_kind(Created)[0].files, **log.commitment.files}
    openings = (opening_name(each.number) for each in log.openings)
    expected = {COMMITMENT, LOG, *digests, *openings, *((REVEALED, SALT) if log.retired_at else ())}
    found = folder.names()
    yield from (f"{name} is missing" for name in sorted(expected - found))
    yield from (f"{name} is in neither commitment nor log" for name in sorted(found - expected))
    for name in sorted(digests.keys() & found):
        if sha256(folder.read(name)) != digests[name]:
            yield f"{name} was changed"


def _faults_of_openings(folder: SealFolder, log: Log) -> Iterator[str]:
    for entry in log.of_kind(Scored):
        opening, name = entry.opening, opening_name(entry.opening.number)
        against = entry.against.hash if entry.against else None
        logged = log.commitment.digest, entry.number, entry.candidate.hash, against
        if logged != (opening.seal, opening.number, opening.candidate, opening.against):
            yield f"{name} is not about what the log says was opened"
        try:
            if (folder.path / name).is_file() and read_opening(folder.path / name) != opening:
                yield f"{name} is not the opening in the log"
        except Mismatch:
            yield f"{name} was changed"


def _faults_of_revealed(folder: SealFolder, commitment: Commitment) -> Iterator[str]:
    salt, content = folder.read(SALT), folder.read(REVEALED)
    if len(salt) != SALT_BYTES or salted(salt, content) != commitment.gold:
        yield f"{REVEALED} and {SALT} are not what was committed to"
        return
    gold = read_gold(content, commitment, folder.path / REVEALED)
    if gold.questions() != folder.read(QUESTIONS):
        yield f"{QUESTIONS} does not hold the questions of {REVEALED}"
