import json
import re
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import uvicorn

import eba
from eba.integrations.server.limits import Rates
from eba.integrations.server.open_runs import OpenRuns
from eba.integrations.server.register import Register
from eba.integrations.server.routes import make_app
from eba.worlds.registry import load_world
from support.commands import wait_until

SHORTEST = min(load_world("settlement").horizons)
ABSTAIN = {"type": "abstain"}


def issue(folder, situations=2, secret_set="default", world="settlement", name="agent"):
    plan = {"situations": situations, "horizon": min(load_world(world).horizons), "planner": 0}
    return eba.issue_run(folder, name=name, set=secret_set, hours=1, world=world, **plan).to_json()


def secrets_in(folder, secret_set="default"):
    worlds = json.loads((folder / "sets" / f"{secret_set}.json").read_text())["worlds"]
    return [each[part] for held in worlds.values() for each in held for part in ("key", "salt")]


def expire(folder, run):
    with closing(sqlite3.connect(folder / "server.sqlite")) as db, db:
        db.execute("UPDATE runs SET expires = 1 WHERE id = ?", (run["run_id"],))


def bearer(run):
    return {"Authorization": f"Bearer {run['token']}"}


@contextmanager
def in_a_thread(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def served(folder, rates=None):
    """In this process. Nothing is published until the test calls `sweep`."""
    open_runs = OpenRuns(Register(folder, create=True))
    try:
        with in_a_thread(make_app(open_runs, rates or Rates(10_000))) as url:
            yield url, open_runs
    finally:
        open_runs.__exit__()


@contextmanager
def serving_process(folder, log, port=0):
    command = [sys.executable, "-m", "eba", "serve", folder, "--port", str(port)]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            wait_until(lambda: re.search(r"Listening on \S+\n", log.read_text()), process)
            yield re.search(r"Listening on (\S+)", log.read_text())[1], process
        finally:
            process.kill()
