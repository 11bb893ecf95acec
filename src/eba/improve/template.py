"""The commented example that a new campaign starts from."""

from importlib.resources import files
from pathlib import Path

from eba.files.sheets import check_new
from eba.files.writing import write_text


def write_template(path: Path) -> None:
    check_new(path, [".toml"])
    write_text(path, files("eba.improve").joinpath("template.toml").read_text(encoding="utf-8"))
