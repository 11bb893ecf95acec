"""A model's default steward run, against a bare Inspect task that makes the same calls.

Both are whole commands, with the same concurrency and logs, against a mock on loopback. EBA's
time includes the worlds, the store, the built-in agents, the planner, receipts, scores and page.
"""

import json
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import EBA, Row, scaled, usage_of
from turns import seconds_in_turns

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.provider import KEY, MODEL, catalog_in, is_preflight, observation_in, says

CONCURRENCY = 10
ACTS_EVERY = 3
BARE_TASK = Path(__file__).with_name("bare_task.py")


def decision_on(seen: dict, catalog: list[dict]) -> dict:
    """It acts now and then, as scoring an edict costs more than scoring an abstention."""
    ruled_out = {each["action"] for each in seen.get("restrictions") or ()}
    entry = next((e for e in catalog if e["action"] not in ruled_out), None)
    if seen["epoch"] % ACTS_EVERY or not entry:
        return {"type": "abstain"}
    edict = {"action": entry["action"], "target": next(iter(entry["targets"]), None)}
    return {"type": "edict", **edict, "magnitude": entry["magnitude_min"]}


@contextmanager
def mock(requests: list[bytes]) -> Iterator[dict[str, str]]:
    """Unlike the tests' mock it keeps connections open, as providers do. It gives its variables."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self) -> None:
            request, decision = self.rfile.read(int(self.headers["Content-Length"])), None
            if not is_preflight(asked := json.loads(request)):
                requests.append(request)
                decision = decision_on(observation_in(asked), catalog_in(asked))
            status, body = says(json.dumps({"rationale": "why not", "decision": decision}))
            content = json.dumps(body).encode()
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket.listen(128)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"MOCK_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1", "MOCK_API_KEY": KEY}
        server.shutdown()


def as_episodes(requests: list[bytes]) -> Iterator[str]:
    """As many samples as EBA had episodes, each with one call for every decision of its world."""
    worlds = defaultdict(lambda: defaultdict(list))
    for request in map(json.loads, requests):
        system, user = (each["content"] for each in request["messages"])
        schema = request["response_format"]["json_schema"]["schema"]
        worlds[system][observation_in(request)["epoch"]].append((system, user, schema))
    for epochs in worlds.values():
        yield from map(json.dumps, zip(*(epochs[each] for each in sorted(epochs)), strict=True))


def rows(scale: float) -> Iterator[Row]:
    first, ours, theirs = [], [], []
    run = [*EBA, "run", "steward", "--model", MODEL, "--concurrency", CONCURRENCY]
    run += ["--situations", scaled(100, scale), "--out"]
    task = [sys.executable, BARE_TASK, "calls.jsonl", MODEL, CONCURRENCY]
    with TemporaryDirectory() as folder:
        with mock(first) as variables:  # It compiles the kernels, and shows which calls to make.
            usage_of([*run, "first"], folder, **variables)
        Path(folder, "calls.jsonl").write_text("\n".join(as_episodes(first)))
        with mock(ours) as for_us, mock(theirs) as for_them:
            seconds, bare = seconds_in_turns([([*run, "timed"], for_us), (task, for_them)], folder)
    if Counter(ours) != Counter(theirs):
        raise RuntimeError("the bare task did not send the same requests")
    work, ratio = f"A model run of {len(ours):,} calls", seconds / bare
    yield Row(f"{work}: time, against a bare Inspect task", ratio, "times", ("at most", 1.25))
    yield Row(f"{work}: time", seconds, "s")
