"""Searches the files of a package for secrets and private details, in case any got through."""

import html
import json
import os
import re
import socket
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from dotenv import dotenv_values, find_dotenv

from eba.core.secrets import secrets_among
from eba.release.manifest import entries_of

_KEYS = {
    "a private key": r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY",
    "a campaign's validation key": r"eba-validation-key-\d+\s+[0-9a-f]{64}",
    "a seal's key": r"(signing|encryption)\W{3,16}[0-9a-f]{64}",
    "a server's token": r"eba_[0-9a-f]{64}",
    # The first is not within a word, as in "risk-", unless that is an escaped line break.
    "an API key": r"sk-(?:(?<![\w-]sk-)|(?<=\\[nrt]sk-))(?=[\w-]*\d)[\w-]{20,}"
    r"|gh[pousr]_[A-Za-z0-9]{36}|hf_[A-Za-z0-9]{34}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}",
    "an address with a password": r"://[^\s/:@\"]+:[^\s/@\"]+@",
}
_PASSAGE_START = 40
"""How many characters identify a passage. A shorter text could match by chance."""


class Scanner:
    """Its findings say what was found, and never quote it."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._exact: dict[str, str] = {}
        self._hex: dict[str, str] = {}
        self._passages: dict[str, str] = {}
        settings = {**dotenv_values(find_dotenv(usecwd=True)), **os.environ}
        for value, name in secrets_among((n, v or "") for n, v in settings.items()).items():
            if _could_be_a_key(name, value):
                self.forbid(value, f"the value of {name}")
        for folder in (Path.home(), Path.cwd(), Path(sys.prefix), *folders):
            self.forbid_folder(folder)
        # A plain word, such as "localhost" or "runner", would be found in innocent text.
        if re.fullmatch(r"(?=.*[a-z])(?=.*[\d.-]).{8,}", host := socket.gethostname(), re.I):
            self.forbid(host, "this machine's name")

    def forbid(self, text: str, what: str) -> None:
        self._exact |= dict.fromkeys(_spellings(text), what)

    def forbid_folder(self, folder: Path) -> None:
        for path in {folder.absolute(), folder.resolve()}:
            if len(path.parts) > 2:
                self.forbid(str(path), "a path of this machine")
            elif path == Path.home() and path.name:
                self.forbid(f"{path}{os.sep}", "a path of this machine")

    def forbid_hex(self, keys: Iterable[str], what: str) -> None:
        """For many keys of 128 bits, which would be slow to look for one by one."""
        self._hex |= dict.fromkeys(keys, what)

    def forbid_passages(self, texts: Iterable[str], what: str) -> None:
        """Each is known by its start, so that a clipped quotation is found too."""
        for text in texts:
            for spelling in _spellings(text) if len(text) >= _PASSAGE_START else ():
                self._passages[spelling[:_PASSAGE_START]] = what

    def in_text(self, text: str, *, passages: bool = True) -> str | None:
        if found := next((what for each, what in self._exact.items() if each in text), None):
            return found
        for bits in re.findall("[0-9a-f]{32}(?![0-9a-f])", text) if self._hex else ():
            if bits in self._hex:
                return self._hex[bits]
        for what, pattern in _KEYS.items():
            if re.search(pattern, text):
                return what
        return self._passage_in(text) if passages and self._passages else None

    def in_folder(self, folder: Path) -> Iterator[tuple[str, str]]:
        """Each file that holds something, and what."""
        for name, is_plain in entries_of(folder) if folder.is_dir() else ():
            text = (folder / name).read_text("utf-8", "replace") if is_plain else ""
            if what := self.in_text(f"{name}\n{text}"):
                yield name, what

    def _passage_in(self, text: str) -> str | None:
        if len(self._passages) < 1000:
            return next((what for each, what in self._passages.items() if each in text), None)
        windows = (text[at : at + _PASSAGE_START] for at in range(len(text)))
        return next(filter(None, map(self._passages.get, windows)), None)


def _spellings(text: str) -> set[str]:
    return {text, json.dumps(text)[1:-1], html.escape(text)}


def _could_be_a_key(name: str, value: str) -> bool:
    """Not MAX_TOKENS=10000000, KEYBOARD=standard or a public key."""
    is_plain = value.isdigit() or (value.isalpha() and value.islower() and len(value) < 16)
    return not is_plain and "PUBLIC" not in name.upper()
