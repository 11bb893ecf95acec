"""What a command wrote besides its answers, in bounded memory and without keys."""

from collections.abc import Mapping

from eba.core.text import clipped, printable

KEPT_AT_EACH_END = 32_768


class Log:
    def __init__(self, secrets: Mapping[str, str]) -> None:
        """`secrets` gives a name to each value that must not be kept."""
        self._secrets = {value.encode(errors="replace"): name for value, name in secrets.items()}
        self._head = self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = KEPT_AT_EACH_END - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-KEPT_AT_EACH_END:]

    def text(self) -> str:
        if not (left_out := self._size - len(self._head) - len(self._tail)):
            return _readable(self.redacted(self._head + self._tail))
        # A cut may have gone through a key, whose pieces would not be recognised.
        margin = max(map(len, self._secrets), default=0)
        head, tail = self.redacted(self._head), self.redacted(self._tail)
        gap = f"\n[about {left_out + 2 * margin:,} bytes left out]\n".encode()
        return _readable(head[: max(0, len(head) - margin)] + gap + tail[margin:])

    def last_words(self) -> str:
        """The line most likely to say why the command ended."""
        lines = [line.strip() for line in self.text().splitlines() if line.strip()][-30:]
        telling = [line for line in lines if "error:" in line.lower()] or lines
        return clipped(telling[-1], 200) if telling else ""

    def redacted(self, data: bytes) -> bytes:
        for value in sorted(self._secrets, key=len, reverse=True):
            data = data.replace(value, f"[{self._secrets[value]}]".encode(errors="replace"))
        return data


def _readable(data: bytes) -> str:
    return printable(data.decode(errors="backslashreplace").replace("\r\n", "\n"))
