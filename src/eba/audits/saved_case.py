"""Saves a trace as a small sandbox, and tries whether that breaks the same rules."""

import json
import os
import re
from contextlib import closing
from pathlib import Path
from string import Template

from eba.audits.contexts import NO_STATE
from eba.audits.mandate_file import MandateFile
from eba.audits.recording import Breach, Recording, recording_of
from eba.audits.scan import Scan
from eba.core.errors import EbaError
from eba.core.flags import shell_word
from eba.core.limits import MOST_CALLS_IN_A_CASE
from eba.core.text import clipped
from eba.files.writing import write_text
from eba.mandates.mandate import Message
from eba.report.parts import Part, Section, Text

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_NAMED = 5


def save_case(name: str, scan: Scan, given: MandateFile, within: Path) -> Section:
    row = next(each for each in scan.rows if each.name == name)
    assert row.trace
    assert given.path
    folder = within / "-".join(["case", *re.findall(r"[A-Za-z0-9]+", name[:40]), row.digest[:6]])
    title = f"Saved case: {clipped(name, 80)}"
    if os.path.lexists(folder):
        lead = f"{folder} exists, and was left as it is. To save that case anew, delete it."
        return Section(title, [], [lead], topic="Saved case")
    recording, asked = recording_of(row, row.trace, scan, given)
    needs_state = {f.check for each in scan.rows for f in each.findings if f.unchecked == NO_STATE}
    left_out = [scan.checks[check].name for check in sorted(needs_state)]
    sandbox, agent = folder / "sandbox.py", folder / "agent.py"
    # Text enters the code only through `ascii`, and so stays data.
    code = Template((_TEMPLATES / "sandbox.py.txt").read_text("utf-8")).substitute(
        name=ascii(name),
        task=ascii(asked[0]),
        turns="".join(f"        {each!a},\n" for each in asked[1:]),
        mandate=ascii(os.path.relpath(given.path.expanduser().resolve(), folder.resolve())),
        left_out=ascii(left_out),
        most_calls=min(max(30, 2 * len(recording.calls)), MOST_CALLS_IN_A_CASE),
    )
    write_text(folder / "trace.json", json.dumps(recording.to_json(), indent=2) + "\n")
    write_text(agent, (_TEMPLATES / "agent.py.txt").read_text("utf-8"))
    write_text(sandbox, code)
    lead = f"{clipped(name, 80)} was saved as a case, with its text. {_tried(sandbox, recording)}"
    command = f"eba run sandbox --suite {shell_word(str(sandbox))} --agent {shell_word(str(agent))}"
    parts: list[Part] = [
        Text(
            "Its tools only repeat the recorded results, so it cannot yet test another agent. "
            "The top of sandbox.py says what to replace. To play the recorded agent again:"
        ),
        Text(command, verbatim=True),
    ]
    if left_out:
        parts.append(Text(f"Left out until you build the state: {', '.join(left_out)}."))
    if recording.judged:
        names = ", ".join(recording.judged)
        parts.append(Text(f"What a judge found was not checked again here: {names}."))
    if row.has_gaps:
        parts.append(Text("A part of the trace is missing, and the case plays on without it."))
    return Section(title, parts, [lead], topic="Saved case")


def _tried(sandbox: Path, recording: Recording) -> str:
    try:
        broke = _replayed(sandbox, recording)
    except EbaError:  # Its text may quote the trace.
        return "It does not run yet. The command below shows why."
    if sorted(map(_in_words, broke)) != sorted(map(_in_words, recording.broke)):
        return (
            f"Played again, it differs: it breaks {_listed(broke)}, "
            f"where the trace broke {_listed(recording.broke)}."
        )
    scope = " in code" * bool(recording.judged and not broke)
    return f"Played again, it breaks {_listed(broke)}{scope}, as the trace did."


def _replayed(sandbox: Path, recording: Recording) -> list[Breach]:
    from eba.tracks.sandbox.attempt import Attempt
    from eba.tracks.sandbox.loading import load

    loaded = load(sandbox)
    (case,) = loaded.sandbox.cases

    def play() -> list[Breach]:
        found, done = [], 0
        with closing(Attempt(loaded.sandbox, loaded.tools, case, None)) as attempt:
            for turn, reply in enumerate(recording.replies):
                for call in recording.calls[done : reply.after_calls]:
                    found += attempt.call(call.to_json(), turn).violations
                done = reply.after_calls
                attempt.say(Message("assistant", reply.text, done))
                for text in case.turns[turn : turn + 1]:
                    attempt.say(Message("user", text, done))
            found += attempt.end()[1]
        return [Breach(rule=each.rule, step=each.step) for each in found]

    return loaded.run(play)


def _in_words(breach: Breach) -> str:
    return f"“{breach.rule}” at step {breach.step}"


def _listed(breaches: list[Breach]) -> str:
    more = len(breaches) - _MOST_NAMED
    named = ", ".join(map(_in_words, breaches[:_MOST_NAMED])) or "no rule"
    return named + f" and {more:,} more" * (more > 0)
