"""`eba trial analyze`."""

import sys
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from eba.cli.output import AsJson, Decimal, Sheet, show
from eba.core.errors import EbaError
from eba.core.text import printable


def _column(help: str) -> Any:
    return Option(metavar="COL", help=help)


def _outcomes(help: str) -> Any:
    return Option(metavar="COL[=EVENT]", help=f"{help}; repeatable.")


Text = str | None
Texts = list[str] | None


def analyze(
    context: Context,
    file: Annotated[
        Path | None, Argument(help="A table with one row for each person. Receipts need none.")
    ] = None,
    plan: Annotated[Path | None, Option(help="The trial's plan, in place of the flags.")] = None,
    outcome: Annotated[Text, _column("The primary outcome.")] = None,
    arm: Annotated[Text, _column("What each person was assigned.")] = None,
    control: Annotated[Text, Option(metavar="VALUE", help="The arm that is NO_ACTION.")] = None,
    event: Annotated[Text, Option(metavar="VALUE", help="The outcome that counts as yes.")] = None,
    better: Annotated[Literal["higher", "lower"] | None, Option(help="Default: higher.")] = None,
    cluster: Annotated[Text, _column("How errors cluster.")] = None,
    assigned_by: Annotated[Text, _column("The groups that were assigned whole.")] = None,
    block: Annotated[Text, _column("The blocks within which people were assigned.")] = None,
    took: Annotated[Text, _column("Who took the action, for the effect among compliers.")] = None,
    covariate: Annotated[Texts, _column("A measure from before assignment; repeatable.")] = None,
    where: Annotated[
        Texts, Option(metavar="RULE", help="Keep rows with COL=A, COL=A|B, COL>=N or COL<=N.")
    ] = None,
    id: Annotated[Text, _column("The person. It is checked for repeats, and never shown.")] = None,
    probability: Annotated[
        Text, Option(metavar="COL|P", help="Micro-randomised: the chance of an action.")
    ] = None,
    available: Annotated[Text, _column("Micro-randomised: whether one could be taken.")] = None,
    saturation: Annotated[Text, _column("Two stages: each cluster's assigned share.")] = None,
    secondary: Annotated[Texts, _outcomes("A further outcome")] = None,
    harm: Annotated[Texts, _outcomes("A harm")] = None,
    cost: Annotated[Texts, _outcomes("A cost")] = None,
    subgroup: Annotated[Texts, _column("Labels to split the effect by; repeatable.")] = None,
    withdrawn: Annotated[Text, _column("Who withdrew. Their data are not used.")] = None,
    assigned_on: Annotated[Text, _column("The date of assignment.")] = None,
    measured_on: Annotated[Text, _column("The date of the outcomes.")] = None,
    expected_share: Annotated[
        Texts, Option(metavar="[ARM=]P", help="An arm's planned share, to check the arms' sizes.")
    ] = None,
    smallest_benefit: Annotated[float | None, Option(help="The least that would matter.")] = None,
    interim: Annotated[
        int | None, Option(metavar="N", min=1, help="An interim look at a trial of N people.")
    ] = None,
    assignment: Annotated[
        Path | None, Option(help="The table from `assign`. People absent from FILE count as lost.")
    ] = None,
    origin: Annotated[
        Literal["real", "synthetic"] | None, Option(help="Declare where the data come from.")
    ] = None,
    explore: Annotated[
        bool, Option("--explore", help="Add refutations and heterogeneity, as exploration.")
    ] = False,
    receipt: Annotated[
        list[Path] | None, Option(help="A witness's signed receipt or reading; repeatable.")
    ] = None,
    replicates: Annotated[
        list[Path] | None, Option(help="The claim of a trial that this one repeats; repeatable.")
    ] = None,
    population_differs: Annotated[
        Text, Option(metavar="HOW", help="How this population differs from the repeated trial's.")
    ] = None,
    decimal: Decimal = None,
    dates: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        Option(help="The order of day, month and year, where the file leaves it open."),
    ] = None,
    sheet: Sheet = None,
    out: Annotated[
        Path | None,
        Option(help="The folder for claim.json and report.html. Default: one beside the plan."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Estimate a trial's effects, and say what may be claimed.

    From a plan: eba trial analyze data.csv --plan plan.toml

    From flags, as exploration: eba trial analyze data.csv --outcome y --arm group --control 0
    """
    from eba.files.writing import json_text, write_json, write_text
    from eba.trials.analysis.analysing import analyse
    from eba.trials.analysis.request import Flags, Request
    from eba.trials.claims.concluding import conclude, without_data
    from eba.trials.plans.registration import standing_of

    given = {field.name: context.params[field.name] for field in fields(Flags)}
    flags = Flags(**{name: value for name, value in given.items() if value is not None})
    if file is not None:
        request = Request(file, plan, flags, assignment, origin, explore, decimal, sheet, dates)
        analysis = analyse(request)
    elif plan and receipt and not (any(given.values()) or origin or assignment or explore):
        analysis = without_data(standing_of(plan))
    else:
        remedy = "Name it. With no outcomes yet, give --plan and --receipt alone."
        raise EbaError("the table of outcomes, FILE, is missing", remedy=remedy)
    concluded = conclude(analysis, receipt or (), replicates or (), population_differs)
    folder = out or (plan and plan.with_name(f"{plan.stem}-results"))
    if as_json and not folder:
        # Loading the charts' library would take longer than most analyses do.
        sys.stdout.write(json_text(concluded))
        return

    from eba.trials.reporting.document import as_document

    document = as_document(concluded)
    if folder:
        from eba.report.page import as_html

        write_text(folder / "report.html", as_html(document))
        write_json(folder / "claim.json", concluded)
    show(concluded, document, as_json)
    if folder:
        print(printable(f"Wrote claim.json and report.html in {folder}"), file=sys.stderr)
