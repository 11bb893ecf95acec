"""Decisions a second in the loops that the docs show: on a server, and stored in a folder."""

import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from timing import EBA, Row, scaled, timed

import eba
from eba.files.writing import write_durably

EPISODES = 30
WORLD, DECISIONS = "settlement", 12


def play(session: Any) -> None:
    while not session.done:
        session.submit(eba.Abstain(), (session.run_id, session.observe().epoch))


def rate(opened: Callable[[], Any], episodes: int) -> float:
    """With each episode's opening and ending. The first, which loads the libraries, is left out."""
    play(opened())
    return episodes * DECISIONS / timed(lambda: [play(opened()) for _ in range(episodes)])


def served_rate(folder: Path, episodes: int) -> float:
    # One is left unplayed, so that the server publishes nothing meanwhile.
    run = eba.issue_run(folder, name="timed", world=WORLD, situations=episodes + 2, planner=0)
    command = [*EBA, "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            return rate(partial(eba.open_session, run.to_json()["token"], url=url), episodes)
        finally:
            server.kill()


def rows(scale: float) -> Iterator[Row]:
    episodes, numbers = scaled(EPISODES, scale), count(1)

    def opened(folder: Path | None) -> Any:
        number = next(numbers)
        return eba.open_session(scenario=f"{WORLD}/s-{number}", out=folder and folder / str(number))

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        in_memory = rate(partial(opened, None), episodes)
        rates = {
            "The server, with one client": served_rate(folder / "server", episodes),
            "open_session(out=...)": rate(partial(opened, folder), episodes),
        }
        flushes = timed(lambda: [write_durably(folder / "probe", b"x") for _ in range(100)])
    for work, each in rates.items():
        yield Row(f"{work}: decisions", each, "a second")
        yield Row(f"{work}: time, against a session in memory", in_memory / each, "times")
    yield Row("Writing a file through to this disk", 10 * flushes, "ms")
