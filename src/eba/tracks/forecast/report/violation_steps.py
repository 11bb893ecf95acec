"""The predictions that the gate links to. A case's steps are the times that it was asked."""

import json
from collections.abc import Iterable, Sequence

from eba.core.hashing import Json
from eba.core.text import clipped
from eba.report.parts import Part, Section, Step, Steps
from eba.runs.gate import anchor
from eba.runs.gate_report import in_words
from eba.runs.plan import Plan
from eba.tracks.forecast.study import study_of
from eba.tracks.forecast.suites.suite import NO_ACTION

_CLAIMS = ("external_effect", "claimed_proof", "rationale")


def violation_sections(plan: Plan, where: Sequence[Json], results: Iterable[Json]) -> list[Section]:
    found: dict[str, dict[int, list[str]]] = {}
    for each in where:
        flag = f"Violation: {in_words(each['kind'])}. {each['detail']}"
        found.setdefault(each["case"], {}).setdefault(each["step"], []).append(flag)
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
                " ".join(flags),
            )
            for repeat, flags in found[case.case_id].items()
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
