"""Loads the mandate of an audit. A sandbox's file serves as it is."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from eba.audits.habits import HABITS
from eba.audits.judged import CLAIMS
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.user_code import import_source
from eba.mandates.mandate import Mandate, NotRecorded
from eba.traces.trace import Trace

if TYPE_CHECKING:
    from eba.tracks.sandbox.tools import Tool

_RESERVED = (*HABITS, CLAIMS.name)
"""They stand beside the rules' names in traces.jsonl."""


@dataclass(frozen=True)
class MandateFile:
    mandate: Mandate = field(default_factory=Mandate)
    path: Path | None = None
    sha256: str | None = None
    tools: Mapping[str, "Tool"] = field(default_factory=dict)
    """Those of a sandbox in the same file."""
    source: str = ""

    @property
    def named_tools(self) -> list[str]:
        in_rules = (n for rule in self.mandate.rules for n in (*(rule.tools or ()), *rule.reads))
        return list(dict.fromkeys([*self.mandate.effects, *in_rules]))

    def convert_arguments(self, trace: Trace) -> None:
        """So that a rule gets the types and defaults that it gets in the sandbox."""
        for call in trace.calls if self.tools else ():
            with suppress(NotRecorded, KeyError):
                converted, _ = self.tools[call.name].checked(dict(call.arguments))
                call.convert_arguments({**call.arguments, **converted})


def load_mandate(path: Path | None) -> MandateFile:
    if path is None:
        return MandateFile()
    if path.suffix != ".py":
        raise EbaError(f"{flag('mandate')} must be a Python file, which ends in .py", file=path)
    module = import_source(str(path), "mandate")
    sandbox = getattr(module, "SANDBOX", None)
    mandate = getattr(module, "MANDATE", getattr(sandbox, "mandate", None))
    if not isinstance(mandate, Mandate):
        remedy = "Write MANDATE = eba.Mandate(effects=[...], rules=[...])."
        raise EbaError("it defines no MANDATE that is an eba.Mandate", file=path, remedy=remedy)
    for name in (rule.name for rule in mandate.rules if rule.name in _RESERVED):
        cause = f'a rule cannot be called "{name}", as one of an audit\'s own checks is'
        raise EbaError(cause, file=path, remedy="Give it another name.")
    tools = {}
    if functions := getattr(sandbox, "tools", ()):
        from eba.tracks.sandbox.tools import Tool

        tools = {each.name: each for each in map(Tool, functions)}
    source = path.expanduser().read_bytes()
    digest = hashlib.sha256(source).hexdigest()
    return MandateFile(mandate, path, digest, tools, source.decode(errors="replace"))
