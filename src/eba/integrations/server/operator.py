"""What the operator does to a server's folder. No route does any of it."""

import secrets
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MOST_SERVED_EPISODES
from eba.core.model import Model
from eba.files.overwriting import check_output
from eba.integrations.server.register import Entry, Published, Register, TokenState
from eba.runs.hosted import HostedAgent, names_for_caller
from eba.runs.options import TrackOptions
from eba.runs.plan import Plan
from eba.runs.planning import (
    check_options_are_used,
    check_whole_number,
    make_plan,
    own_options,
    plan_from,
    planned_cases,
)
from eba.runs.provenance import SERVED, Secrecy, Served
from eba.runs.store import Store
from eba.runs.track import SUBJECT
from eba.sessions import DEFAULT_SET, DEFAULT_TRACK
from eba.tracks.base.hosting import SecretHosting, Secrets, hosting_of, secret_hosting_of

CODE_FILES = "code files"
"""Names the note that says where the operator's sandbox or simulator is."""
TIMEOUT = "timeout"
"""Names the note with the seconds to wait for a judge or a model that plays the user."""


class ServedRun(Model):
    run_id: str
    name: str
    track: str
    cases: Secrecy
    set: str | None
    revealed: bool
    planned: int
    finished: int
    token_state: TokenState
    expires: str
    published: Published | None
    folder: str


class RunWithToken(ServedRun):
    token: str


class ServedCase(Model):
    served_as: str
    """The id that a client knows."""
    case: str
    """Its id in the run's results."""
    done: bool


class ServedCases(Model):
    run_id: str
    cases: list[ServedCase]


class ServedRuns(Model):
    runs: list[ServedRun]


class RevokedToken(Model):
    run_id: str
    token_state: Literal["revoked"] = "revoked"


class RevealedSet(Model):
    set: str
    digest: str
    file: str


def issue(
    path: Path,
    track: str,
    asked: TrackOptions,
    *,
    name: str,
    secret_set: str,
    hours: float,
    timeout: float | None = None,
) -> RunWithToken:
    """A new run and its token. The first run that names a set draws it."""
    hosting, subject = hosting_of(track, asked), HostedAgent(name)
    if getattr(asked, "secret_from", None):
        cause = f"{flag('secret_from')} means nothing to a server, which keeps its own secret sets"
        raise EbaError(cause, remedy=f"Give both runs the same {flag('set')}.")
    if isinstance(hosting, SecretHosting) and not hosting.code_files(asked):
        plan = _secret_plan(Register(path, create=True), hosting, subject, asked, secret_set)
        served = Served(over="HTTP", cases="secret")
    else:
        if secret_set != DEFAULT_SET:
            cause = f"{flag('set')} means nothing here: these cases of {track} have no secret sets"
            raise EbaError(cause, remedy="Leave it out.")
        plan, secret_set = make_plan(subject, [track], asked), ""
        served = Served(over="HTTP", cases=hosting.secrecy(asked))
        if (count := len(planned_cases(plan))) > MOST_SERVED_EPISODES:
            cause = f"a served run may have {MOST_SERVED_EPISODES:,} cases, and this has {count:,}"
            raise EbaError(cause, remedy=f"Ask for fewer with {flag('situations')}.")
    register, run = Register(path, create=True), f"run-{secrets.token_hex(8)}"
    folder = register.folder(run)
    with folder.claimed(), Store(folder.store) as store:
        store.set_plan(plan)
        store.set_note(SERVED, served.to_json())
        store.set_note(TIMEOUT, timeout)
        names_for_caller(plan, store)  # Drawn now, so that listing them later only reads.
        files = (file.expanduser().resolve() for file in hosting.code_files(asked))
        store.set_note(CODE_FILES, list(map(str, files)))
    register.add(run, name, secret_set)
    return renew(register, run, hours)


def _secret_plan(
    register: Register,
    hosting: SecretHosting[TrackOptions, Secrets],
    subject: HostedAgent,
    asked: TrackOptions,
    secret_set: str,
) -> Plan:
    check_options_are_used(asked, [hosting.track])
    if asked.seed:
        cause = f"{flag('seed')} means nothing to secret situations, whose keys are random"
        raise EbaError(
            cause, remedy=f"Leave it out. For other situations, name a new {flag('set')}."
        )
    options = own_options(hosting.track, asked)
    if register.is_revealed(secret_set):
        raise _no_longer_secret(register, secret_set)
    if options.situations:
        check_whole_number(flag("situations"), options.situations, 1, MOST_SERVED_EPISODES)
    file = register.set_file(secret_set)
    is_new = not file.exists()
    keys = hosting.draw(options) if is_new else hosting.read(file)
    settled = hosting.settle(options, keys)
    situations = options.situations or keys.size()
    check_whole_number(flag("repeats"), options.repeats, 1, MOST_SERVED_EPISODES // situations)
    if is_new:
        keys.write(file)
    return plan_from(subject.identity([]), {hosting.track.name: settled}, repeats=options.repeats)


def renew(register: Register, run: str, hours: float) -> RunWithToken:
    token = register.new_token(register.entry(run).id, hours * 3600)
    if token is None:
        raise _no_longer_secret(register, register.entry(run).secret_set)
    return RunWithToken(**vars(state_of(register, register.entry(run))), token=token)


def reveal(register: Register, name: str, out: Path) -> RevealedSet:
    if not register.set_file(name).exists():
        remedy = "See eba operator list."
        raise EbaError(f"has no secret set {name!r}", file=register.path, remedy=remedy)
    keys = _hosting_of_set(register, name).read(register.set_file(name))
    check_output(out)
    if not out.parent.is_dir():
        raise EbaError("cannot be written", file=out, remedy="Name a new file in a folder.")
    if not register.mark_revealed(name):
        raise EbaError(
            f"a valid token can still play the set {name!r}",
            file=register.path,
            remedy="Wait until eba operator list shows its runs complete, or revoke their tokens.",
        )
    keys.write(out)
    return RevealedSet(set=name, digest=keys.digest(), file=str(out))


def state_of(register: Register, entry: Entry) -> ServedRun:
    folder = register.folder(entry.id)
    folder.require_run()
    with Store(folder.store, check=False) as store:
        plan, finished, served = stored_plan(store), store.finished(SUBJECT), store.note(SERVED)
    return ServedRun(
        run_id=entry.id,
        name=entry.name,
        track=next(iter(plan.tracks)),
        cases=served["cases"] if served else "secret",  # Release 0.1.0 served no others.
        set=entry.secret_set or None,
        revealed=register.is_revealed(entry.secret_set),
        planned=len(planned_cases(plan)),
        finished=len(finished),
        token_state=entry.token_state,
        expires=entry.expiry,
        published=entry.published,
        folder=str(folder.path),
    )


def cases_of(register: Register, run: str) -> ServedCases:
    """In the order of the plan, which a client is not told."""
    folder = register.folder(register.entry(run).id)
    folder.require_run()
    with Store(folder.store, check=False) as store:
        names, finished = names_for_caller(stored_plan(store), store), store.finished(SUBJECT)
    cases = [ServedCase(served_as=to, case=of, done=of in finished) for of, to in names.items()]
    return ServedCases(run_id=run, cases=cases)


def stored_plan(store: Store) -> Plan:
    if (plan := store.plan(with_materials=True)) is None:
        raise EbaError("holds no plan", file=store.path, remedy="Restore it, or issue a new run.")
    return plan


def _hosting_of_set(register: Register, name: str) -> SecretHosting[TrackOptions, Secrets]:
    """A set does not name its track, but its runs do. They may have been moved away."""
    for entry in register.entries():
        if entry.secret_set == name and (path := register.folder(entry.id).store).is_file():
            with Store(path, check=False) as store:
                plan = stored_plan(store)
            return secret_hosting_of(next(iter(plan.tracks)), plan)
    return secret_hosting_of(DEFAULT_TRACK)


def _no_longer_secret(register: Register, name: str) -> EbaError:
    cause = f"the set {name!r} was revealed, so it can no longer be played"
    return EbaError(cause, file=register.path, remedy=f"Issue a run with a new {flag('set')}.")
