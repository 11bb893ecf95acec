"""What the operator does from the command line. No route does any of it."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.overwriting import check_output
from eba.integrations.server.register import Entry, Register
from eba.runs.hosted import Outsider
from eba.runs.plan import Plan
from eba.runs.planning import check_whole_number
from eba.runs.store import Store
from eba.runs.track import SUBJECT, load_track
from eba.tracks.steward import cases
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.secret_sets import SecretSet

MOST_EPISODES = 10_000
"""In each world of a run. A client is sent the whole list."""
LONGEST_LIFE = 366 * 24


@dataclass(frozen=True)
class Order:
    name: str
    track: str
    secret_set: str
    options: StewardOptions
    repeats: int
    hours: float


def issue(path: Path, order: Order) -> Json:
    """A new run and its token. The first run that names a set draws it."""
    _check(order)
    register = Register(path, create=True)
    _check_still_secret(register, order.secret_set)
    file, options = register.set_file(order.secret_set), order.options
    if is_new := not file.exists():
        wanted = cases.settle(replace(options, planner=0))
        secret_set = SecretSet.draw(list(wanted.worlds), wanted.situations)
    else:
        secret_set = SecretSet.read(file)
    settled = cases.settle_secret(options, secret_set)
    check_whole_number(
        "--repeats", order.repeats, 1, MOST_EPISODES // settled.settings["situations"]
    )
    if is_new:
        secret_set.write(file)
    plan = Plan(
        subject=Outsider(order.name).identity([]).to_json(),
        seed=0,  # It rolls only the built-in agents' dice.
        repeats=order.repeats,
        tracks={cases.NAME: settled.settings},
        materials={cases.NAME: settled.material},
    )
    run = f"run-{secrets.token_hex(8)}"
    folder = register.folder(run)
    with folder.claimed(), Store(folder.store) as store:
        store.set_plan(plan)
    register.add(run, order.name, order.secret_set)
    return renew(register, run, order.hours)


def renew(register: Register, run: str, hours: float) -> Json:
    _check_hours(hours)
    token = register.new_token(register.entry(run).id, hours * 3600)
    if token is None:
        raise _no_longer_secret(register, register.entry(run).secret_set)
    return {**described(register, register.entry(run)), "token": token}


def reveal(register: Register, name: str, out: Path) -> Json:
    if not register.set_file(name).exists():
        remedy = "See eba operator list."
        raise EbaError(f"has no secret set {name!r}", file=register.path, remedy=remedy)
    secret_set = SecretSet.read(register.set_file(name))
    check_output(out)
    if not out.parent.is_dir():
        raise EbaError("cannot be written", file=out, remedy="Name a new file in a folder.")
    if not register.mark_revealed(name):
        raise EbaError(
            f"a valid token can still play the set {name!r}",
            file=register.path,
            remedy="Wait until eba operator list shows its runs complete, or revoke their tokens.",
        )
    secret_set.write(out)
    return {"set": name, "digest": secret_set.digest(), "file": str(out)}


def described(register: Register, entry: Entry) -> Json:
    folder = register.folder(entry.id)
    folder.require_run()
    with Store(folder.store, check=False) as store:
        plan, finished = stored_plan(store), store.finished(SUBJECT)
    return {
        "run_id": entry.id,
        "name": entry.name,
        "set": entry.secret_set,
        "revealed": register.is_revealed(entry.secret_set),
        "planned": sum(1 for _ in load_track(cases.NAME).cases(plan)),
        "finished": len(finished),
        "token_state": entry.token_state,
        "expires": entry.expiry,
        "published": entry.published,
        "folder": str(folder.path),
    }


def stored_plan(store: Store) -> Plan:
    if (plan := store.plan(with_materials=True)) is None:
        raise EbaError("holds no plan", file=store.path, remedy="Restore it, or issue a new run.")
    return plan


def _check(order: Order) -> None:
    if load_track(order.track).name != cases.NAME:
        raise EbaError(
            f"{order.track} cannot be served: only steward's situations are made from secret keys, "
            "and another track's cases could be looked up or worked out",
            remedy=f"Use eba run {order.track}.",
        )
    Outsider(order.name)
    if order.options.situations is not None:
        check_whole_number("--situations", order.options.situations, 1, MOST_EPISODES)
    check_whole_number("--repeats", order.repeats, 1, 1000)
    _check_hours(order.hours)


def _check_hours(hours: float) -> None:
    if not 0 < hours <= LONGEST_LIFE:
        raise EbaError(f"--hours must be above 0 and at most {LONGEST_LIFE:,}, not {hours}")


def _check_still_secret(register: Register, name: str) -> None:
    if register.is_revealed(name):
        raise _no_longer_secret(register, name)


def _no_longer_secret(register: Register, name: str) -> EbaError:
    cause = f"the set {name!r} was revealed, so it can no longer be played"
    return EbaError(cause, file=register.path, remedy="Issue a run with a new --set.")
