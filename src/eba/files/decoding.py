"""From a path to bytes, and from bytes to text, however the file was saved."""

import codecs
import re
import stat
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.limits import LARGEST_TEXT
from eba.core.limits import MEBIBYTE as MEBIBYTE
from eba.core.text import clipped, printable

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
# Without a mark, the zero bytes around a first Latin character give a wide encoding away.
_WIDE_STARTS = {
    rb"[^\0]\0\0\0": "UTF-32-LE",
    rb"\0\0\0[^\0]": "UTF-32-BE",
    rb"[^\0]\0": "UTF-16-LE",
    rb"\0[^\0]": "UTF-16-BE",
}
# Accents and punctuation as UTF-8 spells them. Windows-1252 text has no use for these sequences.
_TELLTALE_UTF8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\xbf]{2}")
_SAVE_AS_UTF8 = "Save the file again as UTF-8 text."


def read_text(path: Path) -> str:
    """A file that a person wrote, such as a prompt or a plan."""
    return decode(read_bytes(path, LARGEST_TEXT), path)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise EbaError("is a folder, not a file", file=path, remedy="Name a file inside it.")
        # These may never end, and would be empty when they are read again to be hashed.
        if not stat.S_ISREG(status.st_mode):
            remedy = "Save what it gives to a file, and name that."
            raise EbaError("is a pipe or a device, not a file", file=path, remedy=remedy)
        if status.st_size > limit:
            cause = f"is larger than the limit of {limit / MEBIBYTE:,g} MiB"
            raise EbaError(cause, file=path, remedy="Check that this is the file you meant.")
        with path.open("rb") as file:
            data = file.read(status.st_size + 1)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise EbaError("does not exist", file=path, remedy="Check the path.") from error
    except OSError as error:
        raise EbaError(
            f"cannot be read: {error.strerror}",
            file=path,
            remedy="Check the file's rights, and close any program that has it open.",
        ) from error
    if len(data) > status.st_size:
        raise EbaError("grew while it was read", file=path, remedy="Wait until it is complete.")
    return data


def decode(data: bytes, path: Path) -> str:
    """Text that is not empty, with plain line ends and no byte-order mark."""
    encoding = _evident_encoding(data)
    try:
        text = data.decode(encoding) if encoding else _utf8_or_windows(data)
    except UnicodeDecodeError as error:
        before = _plain_line_ends(data[: error.start].decode(encoding or "UTF-8", "replace"))
        raise EbaError(
            f"is not valid {encoding or 'UTF-8 or Windows-1252'} text",
            file=path,
            place=place_in(before, len(before)),
            remedy=_SAVE_AS_UTF8,
        ) from error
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


def place_in(text: str, offset: int, first_line: int = 1) -> str:
    line = first_line + text.count("\n", 0, offset)
    column = offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def quoted(text: str) -> str:
    """A piece of a file, made short and harmless enough for a message."""
    return '"' + clipped(printable(text).replace("\n", "\\n"), 60) + '"'


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    for start, encoding in _WIDE_STARTS.items():
        if re.match(start, data):
            return encoding
    return None


def _utf8_or_windows(data: bytes) -> str:
    try:
        return data.decode("UTF-8")
    except UnicodeDecodeError:
        # In a file that mixes the two, one name would be read in two ways.
        if _TELLTALE_UTF8.search(data):
            raise
        return data.decode("Windows-1252")


def _plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
