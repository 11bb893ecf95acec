"""The result of the checks, as a document."""

from eba.core.hashing import Json
from eba.report.parts import Document, Items, Part, Section, Table

LIMIT = "This shows only whether it keeps to the protocol. Nothing here counts toward a score."


def as_document(result: Json) -> Document:
    checks = [{**check, "name": check["name"].replace("_", " ")} for check in result["checks"]]
    failed = [check for check in checks if check["remedy"]]
    rows = [(check["name"], check["status"], check["detail"]) for check in checks]
    mends: list[Part] = [Items("", [f"{check['name']}: {check['remedy']}" for check in failed])]
    played = ", ".join(scenario["name"] for scenario in result["scenarios"])
    lead = f"Failed: {', '.join(check['name'] for check in failed)}."
    table = Table("Checks", ("Check", "Result", "What was seen"), rows)
    return Document(
        f"{result['agent']} is {'' if result['conformant'] else 'not '}conformant",
        [
            Section("", [table], [lead if failed else f"It passed every check in {played}."]),
            Section("How to mend it", mends if failed else []),
        ],
        limit=LIMIT,
    )
