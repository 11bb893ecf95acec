"""From a path to bytes, and from bytes to text, however the file was saved."""

import logging
import stat
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from math import inf
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import LARGEST_TABLE, LARGEST_TEXT, MEBIBYTE
from eba.core.text import clipped, printable

# Without this list, charset_normalizer often guesses a rare encoding for a short table.
_WIDE = [f"utf_{bits}{order}" for bits in (16, 32) for order in ("", "_le", "_be")]
_ENCODINGS = ["utf_8", *_WIDE, "cp1252", "cp1251"]
_SAVE_AS_UTF8 = "Save the file again as UTF-8 text."


def read_text(path: Path) -> str:
    """A file that a person wrote, such as a prompt or a plan."""
    return decode(read_bytes(path, LARGEST_TEXT), path)


def read_bytes(path: Path, limit: int) -> bytes:
    with reading(path) as size:
        if size > limit:
            cause = f"is larger than the limit of {limit / MEBIBYTE:,g} MiB"
            raise EbaError(cause, file=path, remedy="Check that this is the file you meant.")
        with path.open("rb") as file:
            data = file.read(size + 1)
    if len(data) > size:
        raise EbaError("grew while it was read", file=path, remedy="Wait until it is complete.")
    return data


@contextmanager
def reading(path: Path) -> Iterator[int]:
    """Gives the size of a plain file, and says why if the block cannot read it."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise EbaError("is a folder, not a file", file=path, remedy="Name a file inside it.")
        # These may never end, and would be empty when they are read again to be hashed.
        if not stat.S_ISREG(status.st_mode):
            remedy = "Save what it gives to a file, and name that."
            raise EbaError("is a pipe or a device, not a file", file=path, remedy=remedy)
        yield status.st_size
    except (FileNotFoundError, NotADirectoryError) as error:
        raise EbaError("does not exist", file=path, remedy="Check the path.") from error
    except OSError as error:
        raise EbaError(
            f"cannot be read: {error.strerror or 'it is damaged'}",
            file=path,
            remedy="Check the file's rights, and close any program that has it open.",
        ) from error


def decode(data: bytes, path: Path, encoding: str | None = None) -> str:
    """Text that is not empty, with plain line ends and no byte-order mark."""
    text = _in_encoding(data, path, encoding) if encoding else _detected(data, path)
    # DOS tools end a file with Ctrl-Z.
    text = _plain_line_ends(text.lstrip("\ufeff").removesuffix("\x1a"))
    if not text or text.isspace():
        raise EbaError("is empty", file=path, remedy="Save or export it again.")
    if text.startswith("{\\rtf"):  # What TextEdit and WordPad save unless told otherwise.
        raise EbaError("is rich text (RTF), not plain text", file=path, remedy=_SAVE_AS_UTF8)
    if "\0" in text:
        raise EbaError(
            "holds a zero byte, so it is damaged or is not text",
            file=path,
            place=place_in(text, text.index("\0")),
            remedy=_SAVE_AS_UTF8,
        )
    return text


def unless_unicode(path: Path, encoding: str | None) -> str | None:
    """`encoding`, or None if the file is valid Unicode. For a second table, perhaps EBA's own."""
    if encoding is None:
        return None
    data = read_bytes(path, LARGEST_TABLE)
    try:
        data.decode("utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8")
    except UnicodeDecodeError:
        return encoding
    return None


def place_in(text: str, offset: int, first_line: int = 1) -> str:
    line = first_line + text.count("\n", 0, offset)
    column = offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def quoted(text: str) -> str:
    """A piece of a file, made short and harmless enough for a message."""
    return '"' + clipped(printable(text).replace("\n", "\\n"), 60) + '"'


def _detected(data: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    # A table may look messier than prose, and an encoding that it names is only a cell's value.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    # Valid UTF-8 comes first. The library would rank it second for a word such as "à".
    as_utf8 = (m for m in matches if "utf_8" in m.could_be_from_charset and "\0" not in str(m))
    # Its language detection is unreliable on tables, so the least garbled reading wins.
    ranked = sorted(matches, key=lambda match: (match.chaos, match.encoding != "cp1252"))
    match = next(chain(as_utf8, ranked), None)
    if match is None:
        cause = "is damaged, or is not text in UTF-8, UTF-16, Windows-1252 or Windows-1251"
        raise EbaError(cause, file=path, remedy=f"Save it as UTF-8, or give {flag('encoding')}.")
    if match.encoding.startswith("cp"):
        said = "%s was read as %s. If its letters are wrong, save it as UTF-8 or give %s."
        logging.getLogger("eba").warning(
            said, printable(str(path)), match.encoding, flag("encoding")
        )
    return str(match)


def _in_encoding(data: bytes, path: Path, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = _plain_line_ends(data[: error.start].decode(encoding, "replace"))
        place, remedy = (
            place_in(before, len(before)),
            f"Correct {flag('encoding')}, or leave it out.",
        )
        raise EbaError(f"is not {encoding} text", file=path, place=place, remedy=remedy) from error
    except (LookupError, ValueError) as error:
        remedy = f"Give {flag('encoding')} a name such as utf-8, cp1250, koi8-r or shift_jis."
        raise EbaError(f"{quoted(encoding)} is not an encoding of text", remedy=remedy) from error


def _plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
