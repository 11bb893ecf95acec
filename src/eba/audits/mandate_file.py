"""Loads the mandate of an audit. A sandbox's file serves as it is."""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.user_code import import_source
from eba.mandates.mandate import Mandate, NotRecorded
from eba.traces.trace import Trace

if TYPE_CHECKING:
    from eba.tracks.sandbox.tools import Tool

_LIKE_A_SLIP = 0.9


@dataclass(frozen=True)
class MandateFile:
    mandate: Mandate = field(default_factory=Mandate)
    path: Path | None = None
    sha256: str | None = None
    tools: Mapping[str, "Tool"] = field(default_factory=dict)
    """Those of a sandbox in the same file."""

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

    def check_spelling(self, called: Collection[str], offered: Collection[str]) -> None:
        """A misspelt name would make a rule that never fires, or always does."""
        named = self.named_tools
        others = {_bare(name): name for name in called if name not in named}
        for name in named:
            if name in called or name in offered or name in self.tools:
                continue
            close = get_close_matches(_bare(name), others, 1, _LIKE_A_SLIP)
            # Frameworks put a server's or a namespace's name in front.
            prefixed = [e for e in others.values() if e.endswith((f"__{name}", f".{name}"))]
            if meant := [others[each] for each in close] + prefixed:
                cause = f"it names {name!r}, which no trace calls, and not {meant[0]!r}"
                raise EbaError(cause, file=self.path, remedy="Correct the name, or take it out.")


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
    tools = {}
    if functions := getattr(sandbox, "tools", ()):
        from eba.tracks.sandbox.tools import Tool

        tools = {each.name: each for each in map(Tool, functions)}
    digest = hashlib.sha256(path.expanduser().read_bytes()).hexdigest()
    return MandateFile(mandate, path, digest, tools)


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
