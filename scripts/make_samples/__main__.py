"""Makes a sample of every stored format, through EBA's own commands. From the repository's root:

python -m scripts.make_samples tests/released/samples/N

With `receipts` after it, it makes only a model's receipts, and those of worlds that have none yet.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

HERE = Path(__file__).resolve().parent
# The tests continue the samples against the same mock models.
sys.path.insert(0, str(HERE.parents[1] / "tests"))

from released.models import respond  # noqa: E402
from released.reading import worlds_with_receipts  # noqa: E402
from released.traces import traces_in  # noqa: E402
from support.provider import Provider  # noqa: E402

from eba.agents.python.agent import PythonAgent  # noqa: E402

from . import campaigns, judges, packages, receipts, runs, trials  # noqa: E402

_LEFT_OUT = ("*.html", "*.md", "*.lock", ".lock", "logs", "__pycache__", "scratch")
"""No command reads these. A package stays whole, as its manifest lists every file."""


def make_here() -> None:
    shutil.copytree(HERE / "written", "written")
    with (
        Provider() as provider,
        patch.dict(os.environ, provider.environment),
        patch.object(PythonAgent, "provenance", lambda agent: {"file": agent.name}),  # No path.
        patch("eba.report.page._svg", lambda chart: ""),  # A package's pages stay, less charts.
    ):
        provider.respond = respond
        for part in (judges, receipts, runs, campaigns, trials, packages):
            part.make(provider)


def make_receipts_here() -> None:
    with Provider() as provider, patch.dict(os.environ, provider.environment):
        receipts.make(provider, without=worlds_with_receipts())


def _left_out(folder: str, names: list[str]) -> set[str]:
    is_package = "manifest.json" in names
    return set() if is_package else shutil.ignore_patterns(*_LEFT_OUT)(folder, names)


def main(out: Path, make: Callable[[], None]) -> None:
    if out.exists():
        sys.exit(f"{out} exists, and samples are never made again. Name a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        work, kept = Path(scratch, "work"), Path(scratch, "kept")
        work.mkdir()
        with chdir(work):
            make()
        shutil.copytree(work, kept, ignore=_left_out)
        if traces := traces_in(kept, scratch, HERE.parents[1]):
            sys.exit("The samples would tell of this machine:\n" + "\n".join(traces))
        shutil.copytree(kept, out, copy_function=shutil.copyfile)
    sizes = [path.stat().st_size for path in out.rglob("*") if path.is_file()]
    print(f"{out}: {len(sizes)} files, {sum(sizes):,} bytes")


if len(sys.argv) < 2 or sys.argv[1].startswith("-") or sys.argv[2:] not in ([], ["receipts"]):
    sys.exit(__doc__)
main(Path(sys.argv[1]), make_receipts_here if sys.argv[2:] else make_here)
