"""What `eba forecast check` says, as JSON and as a document."""

from datetime import date
from pathlib import Path

from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.parts import Document, Part, Section, Table, Text
from eba.tracks.forecast.cases import may_have_seen
from eba.tracks.forecast.checks.loading import Checked
from eba.tracks.forecast.suites.problems import listed
from eba.tracks.forecast.suites.suite import SPLITS

CANNOT_PROVE = (
    "These checks cannot prove that dates and rights are true, that a text holds no hint from "
    "after its forecast, that no case is a translation or a free paraphrase of another, or that a "
    "model has not met the answers in training or on the web."
)


def as_json(checked: Checked, cutoff: date | None) -> Json:
    suite = checked.suite
    faulty = {case_id for problem in checked.problems for case_id in problem.cases}
    splits = {}
    for split in SPLITS:
        cases = [case for case in suite.cases if case.split == split]
        kept = [case for case in cases if not case.quarantined and case.case_id not in faulty]
        seen = sum(may_have_seen(case, suite, cutoff) for case in kept)
        splits[split] = {
            "cases": len(cases),
            "groups": len({case.group_id for case in cases}),
            "quarantined": len(cases) - len(kept),
            "may_have_seen": seen if cutoff else None,
        }
    return {
        "format": 1,
        "status": "FAILED" if checked.problems else "PASSED",
        "suite": {"name": suite.name, "version": suite.version, "split_by": suite.split_by},
        "splits": splits,
        "problems": [problem.to_json() for problem in checked.problems],
        "quarantined": [c.case_id for c in suite.cases if c.quarantined or c.case_id in faulty],
        "unchecked": {
            "without_source_date": sum(not case.source_published_at for case in suite.cases),
            "without_text": sum(not case.text.strip() for case in suite.cases),
        },
        "limits": CANNOT_PROVE,
    }


def as_document(checked: Checked, result: Json, written: Path | None) -> Document:
    columns = {"cases": "Cases", "groups": "Groups", "quarantined": "Quarantined"}
    if result["splits"]["test"]["may_have_seen"] is not None:
        columns["may_have_seen"] = "Model may have seen"
    rows = [
        (split, *(f"{counts[key]:,}" for key in columns))
        for split, counts in result["splits"].items()
    ]
    parts: list[Part] = [Text(line) for line in listed(checked.problems)]
    parts.append(Table("Splits", ("Split", *columns.values()), rows, range(1, len(columns) + 1)))
    if count := result["unchecked"]["without_source_date"]:
        parts.append(
            Text(f"Not checked: the source's date in {counted(count, 'case')} without one.")
        )
    if count := result["unchecked"]["without_text"]:
        parts.append(
            Text(
                f"Not checked: near-copies of {counted(count, 'case')} without text, "
                "nor their duplicates if unrelated cases often share their numbers."
            )
        )
    parts.append(Text(CANNOT_PROVE))
    found = counted(len(checked.problems), "problem") if checked.problems else "no problem"
    remedy = " Mend them, or set their cases aside with --quarantine FILE." * bool(checked.problems)
    remedy = f" Wrote {written}, with any faulty cases set aside." if written else remedy
    parts.append(Text(f"{result['status']}: {found} found.{remedy}"))
    return Document(f"{checked.suite.name}, version {checked.suite.version}", [Section("", parts)])
