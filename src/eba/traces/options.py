"""The options of every command that reads traces."""

from typing import Annotated

from eba.core.options import Option, Options

MessagesKey = Annotated[
    str | None, Option("The key that holds a trace's messages. Default: messages.", "KEY")
]


class TraceOptions(Options):
    messages: MessagesKey = None
    encoding: Annotated[
        str | None, Option("The files' encoding, such as cp1250. Default: Unicode.", "NAME")
    ] = None
