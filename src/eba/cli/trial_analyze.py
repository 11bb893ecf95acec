"""`eba trial analyze`."""

import sys
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from eba.cli.options import (
    RESULT,
    TABLE,
    AsJson,
    Dates,
    Decimal,
    Encoding,
    Missing,
    Real,
    Sheet,
    Text,
    Texts,
    column,
    option,
)
from eba.cli.output import show
from eba.core.text import printable


def _outcomes(help: str) -> Any:
    return Option(metavar="COL[=EVENT]", help=f"{help}.")


def analyze(
    context: Context,
    file: Annotated[
        Path | None,
        Argument(help="A table with a row for each person or visit. Receipts need none."),
    ] = None,
    plan: Annotated[Path | None, Option(help="The trial's plan, in place of the flags.")] = None,
    outcome: Annotated[Text, column("The primary outcome.")] = None,
    arm: Annotated[Text, column("What each person was assigned.")] = None,
    control: Annotated[Text, Option(metavar="VALUE", help="The arm that is NO_ACTION.")] = None,
    event: Annotated[Text, Option(metavar="VALUE", help="The outcome that counts as yes.")] = None,
    better: Annotated[
        Literal["higher", "lower"] | None,
        Option(help="Which way the primary outcome is better. Default: higher."),
    ] = None,
    cluster: Annotated[Text, column("How errors cluster.")] = None,
    assigned_by: Annotated[Text, column("The groups that were assigned whole.")] = None,
    block: Annotated[Text, column("The blocks within which people were assigned.")] = None,
    period: Annotated[
        Text, column("A stepped wedge or ramped split: the time to compare within, or none.")
    ] = None,
    took: Annotated[Text, column("Who took the action, for the effect among compliers.")] = None,
    covariate: Annotated[Texts, column("A measure from before assignment.")] = None,
    where: Annotated[
        Texts, Option(metavar="RULE", help="Keep rows with COL=A, COL=A|B, COL>=N or COL<=N.")
    ] = None,
    id: Annotated[Text, column("The person, whose rows count as one. It is never shown.")] = None,
    probability: Annotated[
        Text, Option(metavar="COL|P", help="Micro-randomised: the chance of an action.")
    ] = None,
    available: Annotated[Text, column("Micro-randomised: whether one could be taken.")] = None,
    saturation: Annotated[Text, column("Two stages: each cluster's assigned share.")] = None,
    secondary: Annotated[
        Texts, _outcomes("A further outcome. For a verdict, end it with :higher or :lower")
    ] = None,
    harm: Annotated[Texts, _outcomes("A harm")] = None,
    cost: Annotated[Texts, _outcomes("A cost")] = None,
    subgroup: Annotated[Texts, column("Labels to split the effect by.")] = None,
    withdrawn: Annotated[Text, column("Who withdrew. Their data are not used.")] = None,
    assigned_on: Annotated[Text, column("The date of assignment.")] = None,
    measured_on: Annotated[Text, column("The date of the outcomes.")] = None,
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
        Literal["observed", "synthetic"] | None, Option(help="Declare where the data come from.")
    ] = None,
    explore: Annotated[
        bool, Option("--explore", help="Add refutations and heterogeneity, as exploration.")
    ] = False,
    receipt: Annotated[
        list[Path] | None, Option(help="A witness's signed receipt or reading.")
    ] = None,
    replicates: Annotated[
        list[Path] | None, Option(help="The claim of a trial that this one repeats.")
    ] = None,
    population_differs: Annotated[
        Text, Option(metavar="HOW", help="How this population differs from the repeated trial's.")
    ] = None,
    limits: Annotated[
        Texts, option("[COL=]LOW:HIGH", "An outcome's lowest and highest possible value.", TABLE)
    ] = None,
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    dates: Dates = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: Annotated[
        Path | None,
        option(
            "DIR", "A folder for claim.json and report.html. Default: one beside the plan.", RESULT
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Estimate a trial's effects, and say what may be claimed.

    With flags in place of a plan, the analysis counts as exploration.

    Example: eba trial analyze data.csv --plan plan.toml

    Example: eba trial analyze data.csv --outcome y --arm group --control 0
    """
    from eba.files.writing import json_text
    from eba.trials.claiming import Order, claim
    from eba.trials.options import Flags

    given = {field.name: context.params[field.name] for field in fields(Flags)}
    flags = Flags(**{name: value for name, value in given.items() if value is not None})
    order = Order(
        file=file,
        flags=flags,
        plan=plan,
        assignment=assignment,
        origin=origin,
        explore=explore,
        receipt=receipt or (),
        replicates=replicates or (),
        population_differs=population_differs,
        decimal=decimal,
        dates=dates,
        sheet=sheet,
        encoding=encoding,
        out=out,
    )
    claimed = claim(order)
    if as_json:  # Not through show, which would need the document.
        sys.stdout.write(json_text(claimed.result))
    else:
        show(claimed.result, claimed.document, as_json)
    for note in claimed.notes:
        print(printable(note), file=sys.stderr)
