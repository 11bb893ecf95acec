import sys

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def import_path_kept(monkeypatch):
    """A mandate's folder joins the path, and support/coverage.py would then hide a package."""
    monkeypatch.setattr(sys, "path", list(sys.path))
