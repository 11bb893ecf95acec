"""A real Dask scheduler and workers, each a process in a folder of its own, on loopback only."""

import json
import os
import subprocess
import sys

from support.commands import wait_until

# Given a host, Dask never asks which interface leads outside. Its status pages have no routes.
_ENVIRONMENT = {
    "DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
}
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LoopbackCluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), self.scheduler)
        self.address = json.loads(file.read_text())["address"]

    def start_workers(self, count, **environment):
        options = (self.address, "--nthreads", "1", "--no-nanny")
        workers = [self._start("worker", *options, **environment) for _ in range(count)]
        for worker in workers:
            wait_until(lambda log=worker.log: "Registered to" in log.read_text(), worker)
        return workers

    def _start(self, kind, *arguments, **environment):
        home = self.folder / f"{kind}-{len(self.processes)}"
        home.mkdir()
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *arguments, *_LOOPBACK]
        environment = {**os.environ, **_ENVIRONMENT, "TMPDIR": str(home), **environment}
        with (home / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
        process.home, process.log = home, home / "log"
        self.processes.append(process)
        return process
