"""`eba trial sign` and `eba trial attach`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import RESULT, AsJson, option
from eba.cli.output import show
from eba.core.errors import EbaError


def sign(
    plan: Annotated[Path, Argument(help="The trial's plan, which names you as a witness.")],
    key: Annotated[Path, Option(help="Your key, from eba keygen.")],
    people: Annotated[int, Option(help="How many people it stands for.")],
    date: Annotated[
        str, Option("--date", metavar="DATE", help="The day of the reading, or the last action.")
    ],
    out: Annotated[Path, option("FILE", "A new file for what you sign.", RESULT)],
    executed: Annotated[
        str | None, Option(metavar="WHAT", help="An action that you saw run. Name nobody.")
    ] = None,
    reading: Annotated[
        str | None, Option(metavar="WHAT", help="A total or mean that you read. Name nobody.")
    ] = None,
    before: Annotated[float | None, Option(help="The reading before the action.")] = None,
    after: Annotated[float | None, Option(help="The reading after it.")] = None,
    unit: Annotated[str | None, Option(help="The reading's unit.")] = None,
    arm: Annotated[str | None, Option(help="Default: the only arm that acts.")] = None,
    as_json: AsJson = False,
) -> None:
    """As a witness, sign that an action ran (P1), or a reading of what it changed (P2).

    Example: eba trial sign pilot.toml --key bank.key --executed "Refunds paid" --people 120
    --date 2026-03-04 --out paid.json
    """
    from eba.core.signing import load_key
    from eba.files.overwriting import check_output
    from eba.files.writing import write_json
    from eba.report.parts import Document, Section
    from eba.trials.claims.receipts import signed, witness_with
    from eba.trials.claims.wording import witnessed
    from eba.trials.plans.registration import standing_of

    if (executed is None) == (reading is None):
        raise EbaError("say what you sign", remedy="Give either --executed or --reading.")
    values = {"before": before, "after": after, "unit": unit}
    if any((value is None) != (reading is None) for value in values.values()):
        cause = "--reading, --before, --after and --unit go together"
        raise EbaError(cause, remedy="Give all four, or --executed alone.")
    check_output(out)
    planned = standing_of(plan).plan
    if arm is None and len(planned.arms) > 2:
        raise EbaError("has several arms that act", file=plan, remedy="Name one with --arm.")
    what = {"kind": "execution", "what": executed}
    fields = what if reading is None else {"kind": "reading", "what": reading, **values}
    about = {"arm": arm or planned.ordered_arms[1].name, "people": people, "on": date}
    receipt = signed({**fields, **about}, planned, load_key(key))
    write_json(out, receipt)
    said = witnessed({**receipt["statement"], "witness": witness_with(receipt["key"], planned)})
    lead = [said, f"Wrote {out}. Give it to eba trial analyze with --receipt."]
    show(receipt, Document("", [Section("", [], lead)]), as_json)


def attach(
    run: Annotated[Path, Argument(help="The folder of a run of the agent that the plan names.")],
    claim: Annotated[Path, Argument(help="The claim.json that eba trial analyze wrote.")],
    as_json: AsJson = False,
) -> None:
    """Fill a run's welfare from a trial of the same agent. It cannot be taken back.

    Example: eba trial attach eba-runs/my-agent pilot-results/claim.json
    """
    from eba.report.parts import Document, Section
    from eba.runs.folder import RunFolder
    from eba.runs.welfare import welfare_section
    from eba.trials.claims.attachment import attach

    folder = RunFolder(run)
    scorecard = attach(claim, folder).scorecard
    closing = Section("", [], [f"The run's own tests stay at P0. Read the page: {folder.page}"])
    show(scorecard, Document("", [welfare_section(scorecard["welfare"]), closing]), as_json)
