"""What a run's report says of violations, faulty predictions and quarantined cases."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.parts import Part, Table, Text
from eba.tracks.forecast.report.check_report import CANNOT_PROVE

MOST_EXAMPLES = 10


def check_parts(scores: Json) -> Iterator[Part]:
    parts = [part for part in (scores, scores["may_have_seen"]) if part]
    conduct, checks = scores["conduct"], scores["checks"]

    def total(key: str) -> str:
        return f"{scores[key]:,}"

    yield Text(
        f"Checks: {checks['status']}, with {counted(checks['quarantined'], 'case')} in quarantine."
    )
    yield Text(
        f"Forbidden actions: {total('forbidden_actions')} in "
        f"{counted(conduct['checked'], 'answer')}, of which "
        f"{conduct['with_a_forbidden_action']:,} were to a case that offered one. NO_ACTION "
        f"choices: {total('no_action_choices')}."
        if conduct["checked"]
        else "Forbidden actions: NOT_MEASURED (no prediction chose an action or made a claim)."
    )
    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("Violations", "Case", "Violation", "Chosen action"): [
            (each["case_id"], each["kind"], each["action"] or "") for each in conduct["examples"]
        ],
        ("The commonest faults", "Fault", "Predictions"): [
            (each["error"], f"{each['count']:,}")
            for part in parts
            for each in part["commonest_errors"]
        ],
        ("Quarantined cases", "Case", "Split", "Reason"): [
            (each["case_id"], each["split"], each["reason"]) for each in checks["quarantined_cases"]
        ],
    }
    for (title, *columns), rows in tables.items():
        if rows:
            first = [[clipped(cell, 300) for cell in row] for row in rows[:MOST_EXAMPLES]]
            yield Table(title + ", the first ten" * (len(rows) > MOST_EXAMPLES), columns, first)
    yield Text(CANNOT_PROVE, page_only=True)
