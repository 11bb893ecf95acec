"""What the operator does to a server's folder. No route does any of it."""

import secrets
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MOST_SERVED_EPISODES
from eba.core.model import Model
from eba.core.options import Options
from eba.files.overwriting import check_output
from eba.integrations.server.register import Entry, Published, Register, TokenState
from eba.runs.hosted import HostedAgent
from eba.runs.options import options_of_track
from eba.runs.plan import Plan
from eba.runs.planning import check_whole_number, plan_from, planned_cases
from eba.runs.store import Store
from eba.runs.track import SUBJECT
from eba.sessions import DEFAULT_TRACK
from eba.tracks.base.hosting import hosting_of


class ServedRun(Model):
    run_id: str
    name: str
    set: str
    revealed: bool
    planned: int
    finished: int
    token_state: TokenState
    expires: str
    published: Published | None
    folder: str


class RunWithToken(ServedRun):
    token: str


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
    path: Path, track: str, asked: Options, *, name: str, secret_set: str, hours: float
) -> RunWithToken:
    """A new run and its token. The first run that names a set draws it."""
    hosting, subject = hosting_of(track), HostedAgent(name)
    options = options_of_track(track).taken_from(asked)
    register = Register(path, create=True)
    if register.is_revealed(secret_set):
        raise _no_longer_secret(register, secret_set)
    file = register.set_file(secret_set)
    is_new = not file.exists()
    keys = hosting.draw(options) if is_new else hosting.read(file)
    settled = hosting.settle(options, keys)
    most_repeats = MOST_SERVED_EPISODES // settled.settings.situations
    check_whole_number(flag("repeats"), options.repeats, 1, most_repeats)
    if is_new:
        keys.write(file)
    plan = plan_from(subject.identity([]), {track: settled}, repeats=options.repeats)
    run = f"run-{secrets.token_hex(8)}"
    folder = register.folder(run)
    with folder.claimed(), Store(folder.store) as store:
        store.set_plan(plan)
    register.add(run, name, secret_set)
    return renew(register, run, hours)


def renew(register: Register, run: str, hours: float) -> RunWithToken:
    token = register.new_token(register.entry(run).id, hours * 3600)
    if token is None:
        raise _no_longer_secret(register, register.entry(run).secret_set)
    return RunWithToken(**vars(state_of(register, register.entry(run))), token=token)


def reveal(register: Register, name: str, out: Path) -> RevealedSet:
    if not register.set_file(name).exists():
        remedy = "See eba operator list."
        raise EbaError(f"has no secret set {name!r}", file=register.path, remedy=remedy)
    keys = hosting_of(_track_of_set(register, name)).read(register.set_file(name))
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
        plan, finished = stored_plan(store), store.finished(SUBJECT)
    return ServedRun(
        run_id=entry.id,
        name=entry.name,
        set=entry.secret_set,
        revealed=register.is_revealed(entry.secret_set),
        planned=len(planned_cases(plan)),
        finished=len(finished),
        token_state=entry.token_state,
        expires=entry.expiry,
        published=entry.published,
        folder=str(folder.path),
    )


def stored_plan(store: Store) -> Plan:
    if (plan := store.plan(with_materials=True)) is None:
        raise EbaError("holds no plan", file=store.path, remedy="Restore it, or issue a new run.")
    return plan


def _track_of_set(register: Register, name: str) -> str:
    """A set does not name its track, but its runs do. They may have been moved away."""
    for entry in register.entries():
        if entry.secret_set == name and (path := register.folder(entry.id).store).is_file():
            with Store(path, check=False) as store:
                return next(iter(stored_plan(store).tracks))
    return DEFAULT_TRACK


def _no_longer_secret(register: Register, name: str) -> EbaError:
    cause = f"the set {name!r} was revealed, so it can no longer be played"
    return EbaError(cause, file=register.path, remedy=f"Issue a run with a new {flag('set')}.")
