"""What tells `eba compare` that two audits hold the same trace, or the same rule."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from eba.audits.mandate_file import MandateFile
from eba.core.hashing import digest
from eba.mandates.mandate import Rule
from eba.traces.trace import ABSENT, Trace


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
    from eba.tracks.sandbox.digests import CodeDescriber

    folder = given.path.resolve().parent if given.path else Path.cwd()
    found = {}
    for rule in checks:
        # The describer takes a function from an installed package by its name alone.
        code = [getattr(each, "__code__", None) for each in (rule.allows, rule.afterwards)]
        # A sandbox's types and defaults change the arguments that a rule gets.
        types = [tool.schema["parameters"] for tool in given.tools.values()]
        found[rule.name] = digest(CodeDescriber(folder, met=set())([rule, code, types]))[:16]
    return found


def _text(value: object) -> str:
    return value if type(value) is str else "\1" if value is ABSENT else repr(value)
