"""Holds a mandate's names against a log's. A wrong one makes a rule never fire, or always."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import SequenceMatcher

from eba.audits.mandate_file import MandateFile
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.mandates.mandate import NotRecorded
from eba.traces.trace import Trace

UNKNOWN_TOOLS = "no trace calls or offers any tool that the mandate names"
_LIKE_A_SLIP = 0.9


class Names:
    def __init__(self, given: MandateFile) -> None:
        self._given, self._named = given, given.named_tools
        self._unseen: dict[str, set[str]] = defaultdict(set)
        """By tool, the arguments that a rule reads and that no call has had so far."""
        self._with_arguments = set[str]()
        for rule in given.mandate.rules:
            for tool, arguments in rule.reads.items():
                # A rule itself raises where a call that it governs lacks one.
                if arguments and not rule.governs(tool):
                    self._unseen[tool].update(arguments)

    def see(self, trace: Trace) -> None:
        for call in trace.calls if self._unseen else ():
            if call.name in self._unseen:
                with suppress(NotRecorded):
                    self._unseen[call.name].difference_update(call.arguments)
                    self._with_arguments.add(call.name)
                    if not self._unseen[call.name]:
                        del self._unseen[call.name]

    def check(self, called: Collection[str], offered: Mapping[str, Json]) -> None:
        path, effects = self._given.path, self._given.mandate.effects
        for name in self._named:
            exists = name in called or name in offered or name in self._given.tools
            for other in sorted(called):
                is_new = other not in self._named
                may_be_meant = is_new or (other in effects and name not in effects)
                if (is_new and _is_same(name, other)) or (
                    may_be_meant and not exists and _is_slip(name, other)
                ):
                    remedy = "Name each tool as the traces do. If both exist, name both."
                    cause = f"it names {name!r}, where the traces call {other!r}"
                    raise EbaError(cause, file=path, remedy=remedy)
        for tool in sorted(self._with_arguments.intersection(self._unseen)):
            if unknown := self._unseen[tool].difference(declared_arguments(offered.get(tool))):
                cause = f"it names the argument {min(unknown)!r}, which no call of {tool} has"
                remedy = f"An audit without {flag('mandate')} lists each tool's arguments."
                raise EbaError(cause, file=path, remedy=remedy)

    def are_foreign_to(self, tools: Collection[str]) -> bool:
        """Then the mandate may be another agent's, or the log may leave its calls out."""
        return bool(self._named) and set(self._named).isdisjoint(tools)


def declared_arguments(definition: Json | None) -> Json:
    """Each one's schema, by its name."""
    schema = (definition or {}).get("parameters")
    declared = schema.get("properties") if isinstance(schema, dict) else None
    return declared if isinstance(declared, dict) else {}


def _is_same(name: str, other: str) -> bool:
    """Frameworks put a server's or a namespace's name in front."""
    return _bare(name) == _bare(other) or other.endswith(tuple(e + name for e in ("__", *"./:")))


def _is_slip(name: str, other: str) -> bool:
    name, other = _bare(name), _bare(other)
    return sorted(name) == sorted(other) or (
        SequenceMatcher(None, name, other).ratio() >= _LIKE_A_SLIP
    )


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
