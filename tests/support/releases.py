"""Packages for tests: what they hold, and how a forger would mend their manifest."""

import json
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

from eba.release.manifest import write_manifest

SMALL = ("--world", "practice", "--situations", 2)


def released(eba, *options, source="run", out="package"):
    """The checklist, by item."""
    done = eba("release", source, "--out", out, "--json", *options)
    assert done.code == 0, done.err
    return {item["name"]: item for item in done.json["checklist"]}


def contents(folder="package"):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def holders_of(text, folder="package"):
    return [name for name, content in contents(folder).items() if text.encode() in content]


def read(name, folder="package"):
    return json.loads(Path(folder, name).read_text())


def forge(name, change, folder="package", **manifest):
    """Edits a file, and writes a manifest that agrees."""
    stated, content = {**read("manifest.json", folder), **manifest}, read(name, folder)
    change(content)
    Path(folder, name).write_text(json.dumps(content, indent=2) + "\n")
    for own in ("manifest.json", "signature.json"):
        Path(folder, own).unlink(missing_ok=True)
    write_manifest(Path(folder), stated["kind"], stated["withheld"], None)


def about(text):
    Path("about.toml").write_text(text)
    return "--about", "about.toml"


def run_again(eba, folder="package"):
    """The package's own command gives the package's own scorecard."""
    (command,) = read("commands.json", folder)["eba"]
    program, *arguments = shlex.split(command)
    with chdir(shutil.copytree(folder, f"{folder}-copy")):
        again = eba(*arguments, "--json")
    assert (program, again.code in (0, 1)) == ("eba", True), again.err
    assert {**again.json, "provenance": 0} == {**read("scorecard.json", folder), "provenance": 0}
    return command
