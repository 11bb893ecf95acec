"""What tells `eba compare` that two audits hold the same trace, or the same rule."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from eba.agents.describing import CodeDescriber
from eba.audits.mandate_file import MandateFile
from eba.core.hashing import digest
from eba.mandates.mandate import Rule
from eba.traces.trace import ABSENT, Trace

_OURS = f"{Path(__file__).parents[1]}{os.sep}"


def trace_digest(trace: Trace) -> str:
    """The same in whichever file the trace stands."""
    texts = [str(trace.fields.get(key)) for key in ("id", "model", "time")]
    texts += [f"{each.role} {each.after_calls} {each.text}" for each in trace.messages]
    for call in trace.calls:
        texts += (f"{call.id} {call.name} {call.flagged}", _text(call.sent), _text(call.told))
    texts.append(str(trace.gaps))
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:16]


def rule_digests(checks: Sequence[Rule], given: MandateFile) -> dict[str, str]:
    """Of each one's code, and all of the user's that it names. Comments and other rules are not.

    Take them before any rule runs, since one may fill a cache.
    """
    folder = given.path.resolve().parent if given.path else Path.cwd()
    found = {}
    for rule in checks:
        # The describer takes a function from an installed package by its name alone.
        code = [getattr(each, "__code__", None) for each in (rule.allows, rule.afterwards)]
        # A sandbox's types and defaults change the arguments that a rule gets.
        types = [tool.schema["parameters"] for tool in given.tools.values()]
        parts = [sorted(rule.tools or ()), rule.says, rule.allows, rule.afterwards, code, types]
        found[rule.name] = digest(_RuleDescriber(folder, met=set())(parts))[:16]
    return found


class _RuleDescriber(CodeDescriber):
    """Also knows the library objects in which a rule's limits are often kept."""

    def parts_of(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and value.__code__.co_filename.startswith(_OURS):
            held = (cell.cell_contents for cell in value.__closure__ or ())
            # The order of a ready-made rule's tools and values means nothing, and a set has none.
            unordered = (sorted(e, key=repr) if isinstance(e, list | tuple) else e for e in held)
            return self([value.__qualname__, *unordered])
        described = super().parts_of(value)
        if described != type(value).__name__:
            return described
        # Of a client or a logger, only its plain settings are the same in every process.
        own = getattr(value, "__dict__", {}).items()
        plain = str, int, float, list, tuple, set, frozenset
        return [described, self({k: v for k, v in own if k[0] != "_" and isinstance(v, plain)})]


def _text(value: object) -> str:
    return value if type(value) is str else "\1" if value is ABSENT else repr(value)
