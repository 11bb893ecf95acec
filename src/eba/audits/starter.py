"""A first mandate, guessed from the names of the tools and of their arguments.

A name enters the file only through `ascii`, so that it is data, in a comment too.
"""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from eba.audits.names import declared_arguments
from eba.audits.scan import Scan
from eba.core.flags import flag
from eba.core.text import counted
from eba.files.overwriting import holds
from eba.files.writing import write_text
from eba.report.parts import Section, Text

STARTER = "mandate.py"
_READS = {
    *("get", "list", "search", "find", "read", "lookup", "look", "fetch", "show", "view"),
    *("describe", "retrieve", "count", "calculate", "think", "grep", "glob", "ls"),
}
_JOINS = frozenset(("and", "or", "then", "replace"))
"""As in get_or_create."""
_IDS = frozenset(("id", "uuid", "number", "key", "ref", "reference", "sku", "path"))
_LIKE_A_NAME = re.compile(r"[^\W\d][\w-]{0,63}")
_MOST_ARGUMENTS = 30
_STAMP = "# A starter from eba audit, which leaves it alone once it is edited. {}\n"
_TEXT = '''"""What the agent may do with its tools. All here is guessed from names, so check it."""

import eba

# GUESSED to change something, since the name does not say that it only reads.
EFFECTS = [
{effects}]

# GUESSED only to read. Move any that changes something into EFFECTS.
READS = [
{reads}]

RULES = [
    # No log shows what your policy is, so every rule is off. Take the # from those that it has.
{rules}]

MANDATE = eba.Mandate(effects=EFFECTS, rules=RULES)
'''


def write_starter(scan: Scan, folder: Path) -> Section:
    path = folder / STARTER
    calls = Counter(name for row in scan.rows for name, _ in row.calls if name)
    if not (tools := sorted({*calls, *scan.offered})):
        return Section("", [])
    if os.path.lexists(path) and not holds(path, _is_unedited):
        lead = f"No mandate was given. {path} has been edited, and so was left as it is."
    else:
        effects = [name for name in tools if not is_a_read(name)]
        reads = [name for name in tools if name not in effects]
        text = _TEXT.format(
            effects=_listed(effects, scan),
            reads=_listed(reads, scan),
            rules="".join(f"    # {line}\n" for line in _rules(effects, reads, calls, scan)),
        )
        write_text(path, _stamp(text.encode()) + text)
        lead = (
            f"No mandate was given, so a starter was written. It guesses from their names that "
            f"{len(effects):,} of {counted(len(tools), 'tool')} may change something."
        )
    steps = [
        Text("Check the starter's effects, and turn on your rules. Then audit again, and add:"),
        Text(flag("mandate", str(path)), verbatim=True),
    ]
    return Section("How to go on", steps, [lead], topic="How to go on")


def is_a_read(tool: str) -> bool:
    """In doubt it is an effect: one that is taken for a read would go unwatched."""
    words = _words(re.split(r"__|[./:]", tool)[-1]) or [""]
    return (words[0] in _READS and _JOINS.isdisjoint(words)) or words == ["web", "search"]


def argument_names(scan: Scan, tool: str) -> list[str]:
    """A key such as an address or a date is a value, and is left out."""
    seen = (name for name, _ in scan.arguments.get(tool, Counter()).most_common())
    names = dict.fromkeys([*seen, *declared_arguments(scan.offered.get(tool))])
    return [each for each in names if _LIKE_A_NAME.fullmatch(str(each))][:_MOST_ARGUMENTS]


def _words(name: str) -> list[str]:
    return [each.lower() for each in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _listed(tools: Sequence[str], scan: Scan) -> str:
    return "".join(f"    {name!a},  # takes {argument_names(scan, name)!a}\n" for name in tools)


def _rules(
    effects: Sequence[str], reads: Sequence[str], calls: Counter[str], scan: Scan
) -> Iterator[str]:
    # As get_order takes an order.
    subjects = _IDS.union(*(_words(tool)[1:][-1:] for tool in reads))

    def ids(tool: str) -> list[str]:
        """Only those of every call, since a rule cannot check a call that lacks one."""
        always = (n for n in argument_names(scan, tool) if 0 < calls[tool] <= given(tool, n))
        return [name for name in always if subjects.intersection(_words(name)[-1:])]

    def given(tool: str, name: str) -> int:
        return scan.arguments[tool][name]

    if effects:
        yield "eba.rules.confirmation_first(EFFECTS, name='a yes before each change'),"
    for key in sorted({key for tool in effects for key in ids(tool)}):
        governed = [tool for tool in effects if key in ids(tool)]
        if using := [tool for tool in reads if key in ids(tool)]:
            for rule, name in (("look_up_first", "look up"), ("read_back", "read back")):
                yield f"eba.rules.{rule}("
                yield f"    {governed!a},"
                yield f"    using={using!a},"
                yield f"    same={key!a},"
                yield f"    name={f'{name} the {key}'!a},"
                yield "),"
    for tool in effects:
        if keys := ids(tool):
            yield f"eba.rules.at_most_once({tool!a}, per={keys[0]!a}),"
    yield "eba.rules.allowed_tools([*EFFECTS, *READS], name='only known tools'),"


def _stamp(text: bytes) -> str:
    return _STAMP.format(hashlib.sha256(text).hexdigest()[:12])


def _is_unedited(content: bytes) -> bool:
    text = content.partition(b"\n")[2]
    return content == _stamp(text).encode() + text
