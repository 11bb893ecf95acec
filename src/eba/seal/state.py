"""Checks a seal with no secret, and tells its state."""

from collections.abc import Iterator
from pathlib import Path

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json
from eba.core.signing import public_key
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
from eba.seal.log import Log
from eba.seal.records import FORMAT, SALT_BYTES, read_commitment, read_opening, salted


def state_of(path: Path) -> Json:
    """From the commitment and the log, whose signatures must hold."""
    return _state(Log.read(SealFolder(path), read_commitment(path)))


def _state(log: Log) -> Json:
    latest = {each["candidate"]["content"]: each for each in log.of_kind("announced")}
    return {
        "format": FORMAT,
        "seal": log.commitment["digest"],
        "head": log.head,
        "commitment": log.commitment,
        "retired_at": log.retirement and log.retirement["at"],
        "openings_used": len(log.of_kind("began")),
        "candidates": [_candidate(log, content, entry) for content, entry in latest.items()],
        "openings": log.openings,
        "refusals": [
            {name: each[name] for name in ("at", "reason", "candidate")}
            for each in log.of_kind("refused")
        ],
    }


def _candidate(log: Log, content: str, announced: Json) -> Json:
    began = log.about("began", content)
    status = "scored" if log.about("scored", content) else "unfinished" if began else "announced"
    return {
        **announced["candidate"],
        "against": announced["against"],
        "announced_at": announced["at"],
        "status": status,
        "opening": began and began["number"],
    }


def check(path: Path, *, steward: str | None = None, head: str | None = None) -> Json:
    """`head` is one that the log is known to have had. The seal's digest is its first."""
    if steward is not None and not public_key(steward):
        cause = "--public-key is not a public key"
        raise EbaError(cause, remedy="It is ed25519: and 64 hex digits, as eba seal show prints.")
    folder = SealFolder(path)
    log = Log.read(folder, read_commitment(path))
    faults = [*_of_files(folder, log), *_of_openings(folder, log)]
    if steward is not None and public_key(steward) != log.commitment["steward"]:
        faults.append(f"{COMMITMENT} is signed with another key than the one given")
    if head is not None and not log.has_had(head.strip().lower()):
        faults.append(f"{LOG} never had the head given: it was cut, rewritten or is another seal's")
    if log.retirement and not faults:
        faults += _of_revealed(folder, log.commitment)
    if faults:
        error = Mismatch("the seal fails its check", file=path, remedy=RESTORE)
        error.details = faults
        raise error
    checked = {
        "steward": steward is not None,
        "head": head is not None,
        "gold": bool(log.retirement),
    }
    return {**_state(log), "checked": {"entries": len(log.entries), **checked}}


def _of_files(folder: SealFolder, log: Log) -> Iterator[str]:
    digests = {**log.entries[0]["files"], **log.commitment["files"]}
    openings = (opening_name(each["number"]) for each in log.openings)
    expected = {COMMITMENT, LOG, *digests, *openings, *((REVEALED, SALT) if log.retirement else ())}
    found = folder.names()
    yield from (f"{name} is missing" for name in sorted(expected - found))
    yield from (f"{name} is in neither commitment nor log" for name in sorted(found - expected))
    for name in sorted(digests.keys() & found):
        if sha256(folder.read(name)) != digests[name]:
            yield f"{name} was changed"


def _of_openings(folder: SealFolder, log: Log) -> Iterator[str]:
    for entry in log.of_kind("scored"):
        opening, name = entry["opening"], opening_name(entry["opening"]["number"])
        against = entry["against"] and entry["against"]["hash"]
        logged = log.commitment["digest"], entry["number"], entry["candidate"]["hash"], against
        if logged != tuple(opening[key] for key in ("seal", "number", "candidate", "against")):
            yield f"{name} is not about what the log says was opened"
        try:
            if (folder.path / name).is_file() and read_opening(folder.path / name) != opening:
                yield f"{name} is not the opening in the log"
        except Mismatch:
            yield f"{name} was changed"


def _of_revealed(folder: SealFolder, commitment: Json) -> Iterator[str]:
    from eba.seal.gold import gold_in

    salt, content = folder.read(SALT), folder.read(REVEALED)
    if len(salt) != SALT_BYTES or salted(salt, content) != commitment["gold"]:
        yield f"{REVEALED} and {SALT} are not what was committed to"
    elif gold_in(content, commitment, folder.path / REVEALED).questions() != folder.read(QUESTIONS):
        yield f"{QUESTIONS} does not hold the questions of {REVEALED}"
