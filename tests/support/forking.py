"""Runs commands in forks of a process that has imported everything, and does them harm on cue.

That process is not pytest's, whose threads and event loops would not survive a fork.
"""

import ctypes
import json
import os
import resource
import runpy
import select
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from support.commands import ROOT, Result

STAGES = {"s": "start-up", "p": "play", "j": "judging", "w": "writing"}
_STRUCK = "!"
_SILENCE = 300


@dataclass
class Outcome(Result):
    steps: str
    """A letter of `STAGES` for each thing that it did to its folder."""
    meanwhile: "Outcome | None" = None

    @property
    def was_struck(self):
        return _STRUCK in self.steps


class Forker:
    def __init__(self, home):
        paths = os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))
        self._process = subprocess.Popen(
            [sys.executable, "-c", "from support.forking import serve; serve()"],
            cwd=home,
            env={**os.environ, "PYTHONPATH": paths, "XDG_DATA_HOME": str(home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, folder, arguments, **harm):
        """`arguments` are eba's, or a script's name. The kinds of harm:

        cue=(stage, count, delay): so long after that many steps of a stage, send it `signal`.
        With SIGSTOP, the same command runs once more while this one stands still.
        largest_file: in bytes. bound_by_rights: even if it runs as root.
        """
        job = {"folder": str(folder), "arguments": [*map(str, arguments)], "env": dict(os.environ)}
        print(json.dumps(job | harm), file=self._process.stdin, flush=True)
        *own, other = json.loads(self._process.stdout.readline())
        return Outcome(*own, other and Outcome(*other))

    def close(self):
        self._process.communicate()


def processes_in(folder):
    found = []
    for each in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(each.name) != os.getpid() and (each / "cwd").readlink() == folder:
                found.append(int(each.name))
    return found


def serve():
    import gc

    from eba.cli.main import dispatch
    from eba.improve import splits
    from eba.report import page

    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    page._svg = lambda chart: ""  # Charts take most of a small run's time.
    splits.new_secret = lambda: "0" * 64  # Or no two campaigns would meet the same cases.
    dispatch(["run", "steward", "--world", "practice", "--agent", "busy", "--situations", "2"])
    for line in sys.stdin:
        gc.freeze()
        print(json.dumps(_run(json.loads(line))), file=replies, flush=True)


def _import_too(names):
    """What one fork had to import, the next has already."""
    for name in names:
        with suppress(ImportError):
            __import__(name)


def _run(job):
    pipes = [os.pipe() for _ in range(3)]
    if not (child := os.fork()):
        try:
            os._exit(_be_the_command(job, *(end for _, end in pipes)))
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(70)
    heard, meanwhile = {end: b"" for end, _ in pipes}, None
    for _, end in pipes:
        os.close(end)
    waiting = set(heard)
    while waiting:
        if not (ready := select.select(list(waiting), [], [], _SILENCE)[0]):
            os.killpg(child, signal.SIGKILL)
            heard[pipes[1][0]] += b"It, or a process that it left behind, fell silent."
        for end in ready:
            heard[end] += (data := os.read(end, 65536))
            if not data:
                waiting.remove(end)
                os.close(end)
            elif end == pipes[2][0] and _STRUCK.encode() in data and job["signal"] == "SIGSTOP":
                os.waitpid(child, os.WUNTRACED)
                meanwhile = _run(job | {"cue": None})
                os.kill(child, signal.SIGCONT)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    out, err, rest = (each.decode(errors="replace") for each in heard.values())
    steps, *libraries = rest.split(" ")
    _import_too(filter(None, libraries) if code == 0 else ())
    return code, out, err, steps, meanwhile


def _be_the_command(job, out, err, steps):
    from eba.cli.main import dispatch

    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for given, standard in ((os.open(os.devnull, os.O_RDONLY), 0), (out, 1), (err, 2)):
        os.dup2(given, standard)
    os.chdir(job["folder"])
    os.environ.update(job["env"])
    sys.dont_write_bytecode = True
    if (size := job.get("largest_file")) is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    if job.get("bound_by_rights") and os.geteuid() == 0:
        version_3, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, no_capabilities) == 0
    _watch(job, steps)
    known = set(sys.modules)
    try:
        if not job["arguments"][0].endswith(".py"):
            return dispatch(job["arguments"])
        return runpy.run_path(job["arguments"][0])["main"]()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        if not job.get("cue"):
            new = (name for name in list(sys.modules) if name not in known)
            os.write(steps, "".join(f" {name}" for name in new).encode())


def _watch(job, steps):
    from concurrent.futures import Future

    from eba.files.database import Database

    stage, count, delay = job.get("cue") or (None, 0, 0)

    def strike():
        os.write(steps, _STRUCK.encode())
        # A terminal sends Ctrl-C to the whole group. A kill finds only the one process.
        (os.killpg if job["signal"] == "SIGINT" else os.kill)(
            os.getpid(), signal.Signals[job["signal"]]
        )

    def step(letter):
        nonlocal count
        os.write(steps, letter.encode())
        count -= letter == stage
        if letter == stage and not count:
            # Another thread gets its turn while this one waits for SQLite, the disk or a reply.
            threading.Timer(delay, strike).start() if delay else strike()

    def on_audit(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.mkdir", "sqlite3.connect"):
            name = str(details[0])
            if not name.startswith("/") or name.startswith(job["folder"]):
                step("w" if ".part" in name else "s")

    run, result = Database.run, Future.result

    def watched_run(database, query, *values):
        if query.startswith("INSERT"):
            step(_TABLES.get(query.split()[4], "s"))
        return run(database, query, *values)

    def watched_result(future, timeout=None):
        answer = result(future, timeout)
        if "--jobs" in job["arguments"]:  # Its workers write, out of sight.
            step("p")
        return answer

    Database.run, Future.result = watched_run, watched_result
    sys.addaudithook(on_audit)


_TABLES = {"answers": "p", "records": "p", "verdicts": "j", "calls": "j"}
