"""What follows `cmd:`: its words, and a digest that holds no path of this machine."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from eba.agents.fingerprint import files_digest
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.secrets import redacted, secrets_among
from eba.core.text import clipped, printable

_SHELL_WORD = re.compile(r"\|\|?|&&?|;|<|\d?>>?(&\d|/\S*)?")
_INTERPRETER = re.compile(
    r"(node|nodejs|deno|bun|python|pypy|ruby|perl|php|lua|julia|Rscript|java|dotnet|go|cargo"
    r"|npm|npx|uv|env|sh|bash|docker|podman)[\d.]*"
)


class Command:
    def __init__(self, text: str, folder: Path) -> None:
        self.folder = folder
        self.words = _split(text)
        program = self._program()
        # An interpreter's build differs between machines, as Python's does for a Python agent.
        is_interpreter = _INTERPRETER.fullmatch(program.name)
        parts: list[object] = [program.name, None if is_interpreter else _file_digest(program)]
        names = [program.name]
        for word in self.words[1:]:
            option, value = word.split("=", 1) if re.match(r"[\w.-]+=", word) else ("", word)
            path = folder / value
            if _is_file(path):
                parts.append([option, path.name, _file_digest(path)])
                names.append(path.name)
            else:
                parts.append([option, ascii(path.name if _is_path(value) else value)])
        self.name = clipped(printable(" ".join(names)), 80)
        self.digest = digest(ascii(parts))[-16:]

    @property
    def secrets(self) -> dict[str, str]:
        """The keys in the environment and among the options, each with its name."""
        # A word may hold a header, or an address with a password.
        words = (("hidden", word) for word in self.words)
        return secrets_among([*words, *self._options(), *os.environ.items()])

    def redacted(self) -> str:
        return printable(shlex.join(redacted(self.words, self.secrets)))

    def _options(self) -> Iterator[tuple[str, str]]:
        for word, following in zip(self.words, [*self.words[1:], ""], strict=True):
            name, equals, value = word.partition("=")
            value = value if equals else following if word.startswith("-") else ""
            if re.fullmatch(r"[\w.-]+", name) and not _is_file(self.folder / value):
                yield name, value

    def _program(self) -> Path:
        word = self.words[0]
        if found := shutil.which(self.folder / word if "/" in word else word):
            return Path(found)
        if _is_file(self.folder / word):
            remedy = "Name its interpreter first, or make it executable and give its path, as ./x."
            raise EbaError("this file cannot be run as a command", file=word, remedy=remedy)
        if "=" in word:
            remedy = "No shell is used: set the variable for eba, or begin with env."
            raise EbaError(f"{word.partition('=')[0]}=... is not a command", remedy=remedy)
        raise EbaError(f"there is no command {word!r}", remedy="Check its spelling, and PATH.")


def _split(text: str) -> list[str]:
    if os.name != "posix":
        raise EbaError("a command can be an agent only on Linux or macOS", remedy="Use WSL.")
    usage = f"Write it as in {flag('agent', placeholder=repr('cmd:node agent.js'))}."
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise EbaError(f"the command cannot be read: {str(error).lower()}", remedy=usage) from None
    if not words or "\0" in text:
        raise EbaError("cmd: is followed by no command", remedy=usage)
    for word in words:
        if _SHELL_WORD.fullmatch(word) and word in text.split():
            remedy = "No shell is used: put the line in a script, and name that."
            raise EbaError(f"{word} in the command would need a shell", remedy=remedy)
    return words


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - pathlib raises for a word too long to be a name


def _is_path(word: str) -> bool:
    """A folder, or a file yet to be written. Other words may begin with a slash, as /v1/chat."""
    parent = Path(word).parent
    return word.startswith("/") and parent != parent.parent and os.access(parent, os.F_OK)


def _file_digest(path: Path) -> str:
    try:
        if path.suffix == ".py":
            return files_digest(path.resolve(), path.resolve().parent)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        cause = f"the command names this file, which cannot be read: {error.strerror}"
        raise EbaError(cause, file=path, remedy="Check its rights.") from error
