"""The figures of docs/improving.md: its commands, run several times (default 5) on new secrets."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
GUIDE = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/improving.md").read_text(), re.DOTALL)[0]


def with_interval(gain):
    return f"{gain['value']:+,.0f} ({gain['low']:+,.0f} to {gain['high']:+,.0f})"


def follow_the_guide(folder):
    for name in ("campaign.toml", "tunable_agent.py"):
        shutil.copy(ROOT / "examples" / name, folder)
    for line in GUIDE.splitlines():
        done = subprocess.run(
            [sys.executable, "-m", *shlex.split(line)], cwd=folder, capture_output=True, text=True
        )
        if done.returncode:
            return f"`{line}` exited with {done.returncode}: {done.stderr}"
    summary = json.loads((folder / "tuning/campaign.json").read_text())
    kept = [each for each in summary["rounds"] if each["outcome"] == "kept"]
    gains = ", ".join(with_interval(each["validation"]["figures"]["gain"]) for each in kept)
    opening = json.loads((folder / "seal/openings/1.json").read_text())
    (sealed,) = opening["comparison"]["metrics"]
    parameters = summary["best"]["candidate"]["param"]
    return (
        f"kept {len(kept)} of {len(summary['rounds'])}; on validation {gains}; "
        f"sealed {with_interval(sealed['difference'])}; {parameters}"
    )


for _ in range(int(sys.argv[1]) if sys.argv[1:] else 5):
    with TemporaryDirectory() as scratch:
        print(follow_the_guide(Path(scratch)), flush=True)
