"""Requests to one running command, each matched with its own answer and no other."""

import time
from collections import Counter
from contextlib import suppress

from eba.agents.process_command import Command
from eba.agents.process_log import Log
from eba.agents.process_messages import Garbled, encoded, is_greeting, message_in
from eba.agents.process_pipes import Ended, Flood, Pipes
from eba.core.hashing import Json
from eba.core.limits import LARGEST_OUTPUT, MOST_OUTPUT_LINES
from eba.core.replies import shown

SECONDS_TO_EXIT = 2.0


class OutOfStep(Exception):
    """More answers came than were asked for, and nothing says which belongs to which request."""


class Dialogue:
    def __init__(self, command: Command, log: Log) -> None:
        self.pipes = Pipes(command.words, command.folder, log)
        self.ignored = Counter[str]()
        self._has_greeted = False
        self._asked = self._lines = self._bytes = 0

    def greeting(self, seconds: float) -> Json | Garbled | None:
        """Its first message, which need not be a greeting."""
        return self._next(time.monotonic() + seconds)

    def tell(self, message: Json) -> None:
        self.pipes.send(encoded(message))

    def ask(self, request: Json, seconds: float) -> Json | Garbled | None:
        """None if no answer came in time. Stop the command then, as one may still come."""
        self._lines = self._bytes = 0
        self._refuse_answers(until=time.monotonic())
        self._asked += 1
        self.tell({**request, "id": self._asked})
        deadline = time.monotonic() + seconds
        while (message := self._next(deadline)) is not None:
            if is_greeting(message):
                continue
            if not self._has_greeted or isinstance(message, Garbled):
                return message
            if (number := message.get("id")) == self._asked:
                return message
            if number not in range(1, self._asked):
                return Garbled('the answer must repeat its request\'s "id"', shown(message))
            self.ignored["extra_answers"] += 1
        return None

    def finish(self) -> None:
        """Let it end by itself. An answer left over shows that the others were out of step."""
        self.pipes.close_input()
        with suppress(Ended, Flood):
            self._refuse_answers(until=time.monotonic() + SECONDS_TO_EXIT)

    def _refuse_answers(self, until: float) -> None:
        while (message := self._next(until)) is not None:
            if not is_greeting(message):
                if not self._has_greeted:
                    raise OutOfStep("gave more answers than it was asked for")
                self.ignored["extra_answers"] += 1

    def _next(self, deadline: float) -> Json | Garbled | None:
        while (line := self.pipes.line(deadline)) is not None:
            self._lines, self._bytes = self._lines + 1, self._bytes + len(line)
            if self._lines > MOST_OUTPUT_LINES or self._bytes > LARGEST_OUTPUT:
                raise Flood("flooded its standard output")
            if (message := message_in(line)) is not None:
                self._has_greeted |= is_greeting(message)
                return message
            if line.strip():
                self.ignored["stray_lines"] += 1
                self.pipes.log.add(b"[stdout] " + line + b"\n")
        return None
