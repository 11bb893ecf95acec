"""How an error names an option: as a flag in a terminal, a keyword in Python, or -T in Inspect."""

import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_KEYWORDS: ContextVar[Mapping[str, bool] | None] = ContextVar("keywords", default=None)
_IN_INSPECT = ContextVar("in_inspect", default=False)


def flag(name: str, value: str | None = None, *, placeholder: str = "") -> str:
    """The option `name` as the caller would write it, with a value or a placeholder such as COL.

    For errors and advice only. Stored text must be the same by every route.
    """
    typed = placeholder if value is None else shell_word(value)
    if _IN_INSPECT.get():
        return f"-T {name}={typed}".removesuffix("=")
    in_a_terminal = f"--{name.replace('_', '-')} {typed}".rstrip()
    keywords = _KEYWORDS.get()
    if keywords is None:
        return in_a_terminal
    if name not in keywords:
        return "to_json()" if name == "json" else f"the command's {in_a_terminal}"
    if keywords[name]:
        return f"{name}=True"
    return f"{name}={placeholder if value is None else repr(value)}"


def shell_word(text: str) -> str:
    """Ready to paste. Double quotes work in the shells of Windows too."""
    if shlex.quote(text) == text or re.search(r'["$`\\!]', text):
        return shlex.quote(text)
    return f'"{text}"'


@contextmanager
def python_keywords(keywords: Mapping[str, bool]) -> Iterator[None]:
    """Makes `flag` speak to a function's caller. Each keyword maps to whether it is a switch."""
    token = _KEYWORDS.set(keywords)
    try:
        yield
    finally:
        _KEYWORDS.reset(token)


@contextmanager
def spelt_for_inspect() -> Iterator[None]:
    """Makes `flag` speak to the user of an Inspect task."""
    token = _IN_INSPECT.set(True)
    try:
        yield
    finally:
        _IN_INSPECT.reset(token)
