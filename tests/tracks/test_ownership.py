"""A track owns all that is particular to it, so no source file outside its folder names it."""

import ast
import re
from pathlib import Path

import pytest

import eba

SOURCE = Path(eba.__file__).parent
TRACKS = sorted(path.parent.name for path in SOURCE.glob("tracks/*/track.py"))

EXCEPTIONS = {
    # The registries of tracks, of the records that are checked alone, and of commands.
    "runs/registry.py": ["agency", "authority", "forecast", "sandbox", "steward"],
    "tracks/base/file_check.py": ["authority", "steward"],
    "commands/catalog.py": ["agency", "forecast"],
    # The public names with which a user writes a sandbox.
    "__init__.py": ["sandbox"],
    # An audit reads a sandbox's file as its mandate, and saves a trace as one.
    "audits/mandate_file.py": ["sandbox"],
    "audits/saved_case.py": ["sandbox"],
    # A track's own commands.
    "commands/agency.py": ["agency"],
    "commands/forecast.py": ["forecast"],
    "commands/forecast_build.py": ["forecast"],
    "commands/conform.py": ["sandbox", "steward"],
    "commands/summarize.py": ["steward"],
    "commands/worlds.py": ["steward"],
    # `eba trial rehearse` tries a trial's plan on a world's episodes.
    "trials/rehearsal/rehearse.py": ["steward"],
    "trials/rehearsal/sites.py": ["steward"],
    # Documented defaults: the demo's blocked run, and the track that is served.
    "commands/run.py": ["authority"],
    "sessions/__init__.py": ["steward"],
    # The name of an agent's method, which is spelt like the track's.
    "agents/capabilities.py": ["forecast"],
    # So is the key under which an edict gives its expected effect.
    "core/decisions.py": ["forecast"],
}


def names(track, code):
    """Whether it imports from the track, or holds its name, an address in it, or a metric of it.

    Prose does not count: docstrings, help and messages may speak of a track.
    """
    package = re.compile(rf"eba\.tracks\.{track}\b")
    text = re.compile(rf"{track}(\.\w*)*|{package.pattern}\S*")
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Import(aliases) if any(package.match(each.name) for each in aliases):
                return True
            case ast.ImportFrom(module, aliases) if any(
                package.match(f"{module}.{each.name}") for each in aliases
            ):
                return True
            case ast.Constant(str(value)) if text.fullmatch(value):
                return True
    return False


def test_no_file_outside_a_tracks_folder_names_it():
    found = {}
    for path in SOURCE.rglob("*.py"):
        code, place = path.read_text(), path.relative_to(SOURCE).as_posix()
        others = (each for each in TRACKS if not place.startswith(f"tracks/{each}/"))
        if place.startswith("tracks/authority/hard"):  # Those cases are written as a sandbox.
            others = (each for each in others if each != "sandbox")
        if named := [track for track in others if track in code and names(track, code)]:
            found[place] = named
    assert found == EXCEPTIONS


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import eba.tracks.forecast.cases", True),
        ("from eba.tracks import forecast", True),
        ("def f():\n from eba.tracks.forecast.cases import settle", True),
        ("if name == 'forecast': pass", True),
        ("metric.startswith('forecast.')", True),
        ("resolve_name('eba.tracks.forecast.track:TRACK')", True),
        ("'''A forecast is scored.'''", False),
        ("from eba.tracks.base import forecasting", False),
    ],
)
def test_what_counts_as_naming_a_track(code, expected):
    assert names("forecast", code) == expected
