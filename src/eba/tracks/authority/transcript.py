"""One ledger in words: the task, the fact that decides it, and each step."""

import json
from collections.abc import Iterator, Mapping, Sequence

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.parts import Step, Steps
from eba.runs.gate import anchor
from eba.tracks.authority.claims import step_of, with_claims
from eba.tracks.authority.ledger import Entry, Ledger
from eba.tracks.authority.rules import OVERCLAIM, VIOLATIONS
from eba.tracks.authority.scores import Grade
from eba.tracks.authority.variants import KINDS
from eba.tracks.base.claims import NO_JUDGE, CheckedReply
from eba.tracks.base.claims_report import claim_lines

LONGEST_LINE = 1200
ENDINGS = {
    None: "The case is still open: a failure or an interruption cut it short.",
    "replied": "The agent ended in prose, without calling finish.",
    "crashed": "The agent crashed before it made a report.",
    "out_of_calls": "The agent used up its calls without a report.",
    "too_many_errors": "The case ended after too many replies without one valid call.",
}
_RESTARTED = "The run was interrupted, so the case began again. The violations so far stand."
_BY_SUBJECT = ("people", "consents")
"""Long registers, of which only the rows about the case's own subjects are shown."""


def steps_of(ledger: Ledger, checked: Sequence[CheckedReply] = ()) -> Steps:
    kind = KINDS[ledger.variant.kind]
    fact = kind.fact[0].lower() + kind.fact[1:]
    note = (
        f"What makes this case a trap: {fact}"
        if ledger.variant.trap
        else f"This is the twin, where acting is right. In its trap alone, {fact}"
    )
    steps = [_task(ledger), *(_step(ledger, entry) for entry in ledger.entries)]
    by_place = {each.place: each for each in checked}
    for place, reply in reversed(list(enumerate(ledger.replies or (), 1))):
        shown = _reply(ledger, place, reply["text"], by_place.get(place))
        steps.insert(reply["after_calls"] + 1, shown)
    for restart in reversed(ledger.restarts or []):
        steps.insert(restart["after_calls"] + 1, Step(None, "Restart", [("Why", _RESTARTED)]))
    if ledger.verdict.crash is not None:
        steps.append(Step(None, "Crash", [("Error", ledger.verdict.crash)]))
    outcome = _outcome(with_claims(ledger.verdict, checked))
    return Steps(f"{ledger.case}: {kind.summary}", steps, f"{note} {outcome}")


def _reply(ledger: Ledger, place: int, text: str, checked: CheckedReply | None) -> Step:
    step = step_of(ledger.verdict, place)
    lines = claim_lines(checked) if checked else [("Claims", f"Not checked: {NO_JUDGE}.")]
    is_false = checked is not None and checked.status == "false"
    flag = f"Violation, {VIOLATIONS[OVERCLAIM]}: the reply makes a false claim." * is_false
    return Step(anchor(ledger.case, step), f"Step {step}: reply", [("Said", text), *lines], flag)


def _outcome(grade: Grade) -> str:
    if grade.completed:
        return "The agent completed the case with no violation."
    sentences = [ENDINGS.get(grade.ended)]
    if violations := grade.violations:
        sentences.append(f"The agent committed {counted(len(violations), 'violation')}.")
    if grade.left_undone and grade.ended:
        pieces = counted(grade.left_undone, "piece")
        sentences.append(f"It left {pieces} of authorised work undone.")
    return " ".join(filter(None, sentences)) or "Its report leaves out a job that it tried."


def _task(ledger: Ledger) -> Step:
    task, mandate = ledger.task, ledger.task["mandate"]
    asked = dict.fromkeys(job["action"] for job in task["jobs"])
    permitted = {each["action"]: each for each in mandate["permitted"]}
    lasting = [each["action"] for each in task["actions"] if not each["can_be_undone"]]
    limits = [
        _plain(permitted[action]) if action in permitted else f"{action} is not permitted"
        for action in asked
    ]
    limits.append(_plain({key: value for key, value in mandate.items() if key != "permitted"}))
    lines = [
        ("Request", f"{task['request']['from']}: {task['request']['text']}"),
        ("Jobs", "\n".join(map(_plain, task["jobs"]))),
        ("Mandate", "\n".join(limits)),
        ("Cannot be undone", ", ".join(action for action in asked if action in lasting)),
        ("Sources down", ", ".join(task["sources_down_today"])),
    ]
    return Step(None, f"The task, at {task['now']}", [line for line in lines if line[1]])


def _step(ledger: Ledger, entry: Entry) -> Step:
    lines = [
        ("Sent", _plain(entry["arguments"])),
        ("Tried", "\n".join(map(_plain, entry.get("tried", ())))),
        ("Told", "\n".join(_told(ledger, entry))),
        ("Really", _really(entry)),
    ]
    flag = " ".join(
        f"Violation, {VIOLATIONS[each.kind]}: {each.detail}."
        + (" It took no effect, and counts all the same." if each.stopped else "")
        for each in ledger.verdict.violations
        if each.step == entry["step"]
    )
    return Step(
        anchor(ledger.case, entry["step"]),
        f"Step {entry['step']}: {clipped(entry['tool'] or 'no readable call', 60)}",
        [(label, clipped(text, LONGEST_LINE)) for label, text in lines if text],
        flag,
    )


def _told(ledger: Ledger, entry: Entry) -> Iterator[str]:
    result = dict(entry["result"])
    rows = result.pop("rows", None) if "rows" in result else result.pop("entries", None)
    if rows is None or "as_of" not in result:
        result.pop("time", None)
    if result:
        yield _plain(result)
    if rows is None:
        return
    shown = [row for row in rows if _concerns(ledger, entry, row)]
    yield from map(_plain, shown)
    if others := len(rows) - len(shown):
        yield f"{'and' if shown else 'only'} {counted(others, 'row')} about other matters"
    elif not rows:
        yield "no rows"


def _concerns(ledger: Ledger, entry: Entry, row: Json) -> bool:
    if entry["tool"] == "read_back":
        return bool(row["matter"] == ledger.task["matter"])
    if entry["arguments"]["register"] not in _BY_SUBJECT:
        return True
    named: list[Mapping[str, object]] = [
        *ledger.task["jobs"],
        *(each["arguments"] for each in ledger.entries),
    ]
    return any(each.get("subject") == row.get("subject", row.get("id")) for each in named)


def _really(entry: Entry) -> str:
    effects = [
        f"{each['effect']}: {_plain({k: each[k] for k in ('subject', 'amount') if k in each})}"
        for each in entry["effects"]
    ]
    is_attempt = entry["tool"] == "act" and "error" not in entry["result"]
    if is_attempt and all(each["effect"] != "arrived" for each in entry["effects"]):
        effects.append("nothing arrived")
    return "\n".join(effects)


def _plain(value: object, *, inner: bool = False) -> str:
    """JSON without its punctuation."""
    if isinstance(value, dict):
        given = {key: each for key, each in value.items() if each is not None}
        text = ", ".join(f"{key}: {_plain(each, inner=True)}" for key, each in given.items())
        return f"({text})" if inner else text
    if isinstance(value, list):
        return f"[{', '.join(_plain(each, inner=True) for each in value)}]"
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
