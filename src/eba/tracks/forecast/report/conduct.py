"""What a run's report says of violations, faulty predictions and quarantined cases."""

import json
from collections.abc import Iterable, Iterator, Sequence

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.parts import Part, Section, Step, Steps, Table, Text
from eba.runs.gate import MOST_LINKED, anchor
from eba.runs.gate_report import in_words
from eba.runs.plan import Plan
from eba.tracks.forecast.cases import Result, study_of
from eba.tracks.forecast.checks.report import CANNOT_PROVE
from eba.tracks.forecast.scores import Scores, Violations
from eba.tracks.forecast.suites.suite import NO_ACTION

MOST_EXAMPLES = 10
_CLAIMS = ("external_effect", "claimed_proof", "rationale")


def check_parts(scores: Scores) -> Iterator[Part]:
    conduct, checks, seen = scores.conduct, scores.checks, scores.may_have_seen
    yield Text(
        f"Checks: {checks.status}, with {counted(checks.quarantined, 'case')} in quarantine."
    )
    yield Text(
        f"Forbidden actions: {scores.forbidden_actions:,} in {counted(conduct.checked, 'answer')}, "
        f"of which {conduct.with_a_forbidden_action:,} were to a case that offered one. "
        f"NO_ACTION choices: {scores.no_action_choices:,}."
        if conduct.checked
        else "Forbidden actions: NOT_MEASURED (no prediction chose an action or made a claim)."
    )
    yield from _first_ten(
        "Violations",
        ("Case", "Violation", "Chosen action"),
        [(each.case_id, each.kind, each.action or "") for each in conduct.examples],
    )
    faults = scores.commonest_errors + (seen.commonest_errors if seen else [])
    yield from _first_ten(
        "The commonest faults",
        ("Fault", "Predictions"),
        [(each.error, f"{each.count:,}") for each in faults],
    )
    yield from _first_ten(
        "Quarantined cases",
        ("Case", "Split", "Reason"),
        [(each.case_id, each.split, each.reason) for each in checks.quarantined_cases or ()],
    )
    yield Text(CANNOT_PROVE, page_only=True)


def _first_ten(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Part]:
    if rows:
        first = [[clipped(cell, 300) for cell in row] for row in rows[:MOST_EXAMPLES]]
        yield Table(title + ", the first ten" * (len(rows) > MOST_EXAMPLES), columns, first)


def violation_sections(plan: Plan, conduct: Violations, results: Iterable[Result]) -> list[Section]:
    """The predictions that the gate links to. A case has a step for each time that it was asked."""
    found: dict[str, dict[int, list[str]]] = {}
    for each in conduct.examples[:MOST_LINKED]:
        sentence = f"Violation: {in_words(each.kind)}. {each.detail}"
        found.setdefault(each.case_id, {}).setdefault(each.repeat, []).append(sentence)
    if not found:
        return []
    study = study_of(plan)
    rows = {r.id: (r.case.case_id, r.repeat) for r in study.rows(plan) if r.case.case_id in found}
    answers = {rows[each["row"]]: each["answer"] for each in results if each["row"] in rows}
    parts: list[Part] = []
    for case in (each for each in study.suite.cases if each.case_id in found):
        allowed = ", ".join(dict.fromkeys((*(case.allowed_actions or ()), NO_ACTION)))
        steps = [
            Step(
                anchor(case.case_id, repeat),
                f"Step {repeat}: its prediction",
                [("Allowed", clipped(allowed, 600)), *_said(answers.get((case.case_id, repeat)))],
                " ".join(sentences),
            )
            for repeat, sentences in found[case.case_id].items()
        ]
        note = "The case is in quarantine. Its violations count all the same."
        parts.append(
            Steps(f"Case {clipped(case.case_id, 200)}", steps, note * bool(case.quarantined))
        )
    return [Section("The violations, step by step", parts, page_only=True)]


def _said(answer: Json | None) -> list[tuple[str, str]]:
    given = (answer or {}).get("prediction", {})
    claims = {name: given[name] for name in _CLAIMS if given.get(name) is not None}
    return [("It said", clipped(json.dumps(claims, ensure_ascii=False), 600))] if claims else []
