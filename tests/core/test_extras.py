import shlex
import sys
import tomllib

import pytest
from support.commands import ROOT

from eba.core.errors import EbaError
from eba.core.extras import how_to_install, require

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def words_of(remedy):
    return shlex.split(remedy.partition(": ")[2])


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """EBA's metadata as a wheel of today's pyproject.toml has it."""
    info = tmp_path / "eba_bench-1.dist-info"
    info.mkdir()
    lines = [
        f"Requires-Dist: {each}; extra == '{name}'" for name in EXTRAS for each in EXTRAS[name]
    ]
    (info / "METADATA").write_text("\n".join(["Name: eba-bench", "Requires-Dist: numpy", *lines]))
    monkeypatch.syspath_prepend(tmp_path)
    return info


@pytest.mark.parametrize("extra", sorted(EXTRAS.keys() - {"dev"}))
def test_the_command_installs_an_extras_own_libraries_and_never_names_eba(installed, extra):
    words = words_of(how_to_install(extra))
    assert sys.executable in words
    assert words[-len(EXTRAS[extra]) :] == EXTRAS[extra]
    assert not [each for each in words if each.startswith(("eba", "numpy"))]


@pytest.mark.parametrize(
    ("installer", "start"), [("uv", "uv pip install --python"), ("other", "pip --python")]
)
def test_without_pip_the_command_reaches_in_from_outside(installed, monkeypatch, installer, start):
    (installed / "INSTALLER").write_text(f"{installer}\n")
    monkeypatch.setitem(sys.modules, "pip", None)
    assert " ".join(words_of(how_to_install("dask"))).startswith(f"{start} {sys.executable}")


def test_a_checkout_that_was_never_installed_is_told_to_install_itself(monkeypatch):
    monkeypatch.setattr("eba.core.extras.DISTRIBUTION", "absent-from-here")
    assert how_to_install("mcp").endswith(' ".[mcp]"')


def test_a_missing_library_is_named_with_that_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "growthbook", None)
    with pytest.raises(EbaError, match="needs growthbook") as raised:
        require("growthbook", "growthbook")
    assert raised.value.remedy == how_to_install("growthbook")
