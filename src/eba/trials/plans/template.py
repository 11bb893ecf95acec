"""The commented example that a new plan starts from."""

from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

from eba.files.sheets import check_new
from eba.files.writing import write_text


def write_template(path: Path) -> None:
    check_new(path, [".toml"])
    start = date.today() + timedelta(days=30)
    text = files("eba.trials.plans").joinpath("template.toml").read_text(encoding="utf-8")
    write_text(path, text.format(start=start, end=start + timedelta(days=180)))
