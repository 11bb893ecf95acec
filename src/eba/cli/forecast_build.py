"""`eba forecast build`."""

import datetime
import inspect
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from eba.cli.options import (
    RESULT,
    AsJson,
    Dates,
    Decimal,
    Encoding,
    Force,
    Missing,
    Real,
    Sheet,
    Text,
    Texts,
    column,
    option,
)
from eba.cli.output import show
from eba.core.errors import EbaError

Day = datetime.date | None


def _parse_day(text: str) -> datetime.date:
    try:
        if re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
            return datetime.date.fromisoformat(f"{text}-01-01"[:10])
    except ValueError:
        pass
    raise BadParameter("write it as 2026-03-04, 2026-03 or 2026")


def _either(purpose: str) -> Any:
    return Option(metavar="COL|TEXT", help=purpose)


def _questions(purpose: str) -> Any:
    return Option(metavar="QUESTION", help=purpose)


def _day(purpose: str) -> Any:
    return Option(metavar="DATE", help=purpose, parser=_parse_day)


def build(
    table: Annotated[
        Path | None, Argument(help="Responses, answer counts or shares, or study effects.")
    ] = None,
    out: Annotated[
        Path | None, option("FILE", "The suite's file. Required for a table.", RESULT)
    ] = None,
    rights: Annotated[
        str | None, _either("The table's licence or permission. Required for a table.")
    ] = None,
    world: Annotated[str | None, Option(help="In place of a table: simulate fresh cases.")] = None,
    cases: Annotated[int | None, Option(help="World: how many. Default: 120.")] = None,
    futures: Annotated[int | None, Option(help="World: for each effect. Default: 100.")] = None,
    response: Annotated[Texts, column("Responses: each person's answer.")] = None,
    count: Annotated[Texts, column("Counts: how many chose an option.")] = None,
    share: Annotated[Texts, column("Shares: fractions or percentages.")] = None,
    effect: Annotated[Text, column("Effects: each study's result.")] = None,
    question: Annotated[Texts, column("Answers: what names the question.")] = None,
    option: Annotated[Text, column("Answers: the option, if each has a row.")] = None,
    by: Annotated[Texts, column("Answers: make a case for each population.")] = None,
    questions: Annotated[Path | None, Option(help="Answers: a table of wordings.")] = None,
    questions_key: Annotated[
        Text, column("Its question's name. Default: as --question, or variable.")
    ] = None,
    weight: Annotated[Text, column("Responses: the survey weight.")] = None,
    person: Annotated[Text, column("Responses: whose row it is, if a person has several.")] = None,
    multiple: Annotated[Texts, _questions("Answers: it allows several. * is every one.")] = None,
    single: Annotated[Texts, _questions("Answers: it allows one, whatever it looks like.")] = None,
    blank_is_none: Annotated[
        bool, Option("--blank-is-none", help="Responses: who ticked nothing chose none.")
    ] = False,
    missing: Missing = None,
    real: Real = None,
    sample_size: Annotated[Text, column("Counts, shares: how many answered.")] = None,
    min_sample: Annotated[int | None, Option(help="Answers: leave out smaller samples.")] = None,
    remainder: Annotated[
        str | None, Option(metavar="NAME", help="Shares: an option for what they leave over.")
    ] = None,
    rescale: Annotated[
        bool, Option("--rescale", help="Shares: divide by their total, whatever it is.")
    ] = False,
    out_of: Annotated[
        Literal["1", "100"] | None, Option(help="Shares: their scale. Default: by their totals.")
    ] = None,
    se: Annotated[Text, column("Effects: the standard error.")] = None,
    variance: Annotated[Text, column("Effects: its square.")] = None,
    harm: Annotated[Text, column("Effects: the harm, in the same unit.")] = None,
    cost: Annotated[Text, column("Effects: the cost, in the same unit.")] = None,
    divide_by: Annotated[Text, column("Effects: divide all amounts, as by an SD.")] = None,
    better: Annotated[
        Literal["higher", "lower"] | None, Option(help="Effects: lower reverses their signs.")
    ] = None,
    unit: Annotated[str | None, _either("Effects: their unit. Default: as --effect.")] = None,
    action: Annotated[str | None, _either("Effects: the intervention's name.")] = None,
    id: Annotated[Text, column("Effects: the case's id.")] = None,
    alias: Annotated[Texts, column("Effects: another name of the study, as a DOI.")] = None,
    text: Annotated[Texts, column("Text for the forecaster.")] = None,
    feature: Annotated[Texts, column("A fact for the forecaster.")] = None,
    group: Annotated[Texts, column("The study or question that cases share.")] = None,
    subgroup: Annotated[Texts, column("A label to break scores down by.")] = None,
    domain: Annotated[str, _either("The cases' field.")] = "general",
    citation: Annotated[Text, column("The source, which is never shown.")] = None,
    date: Annotated[Text, column("When the outcome was observed.")] = None,
    observed_at: Annotated[Day, _day("One such date for all rows.")] = None,
    source_date: Annotated[Text, column("When what is shown was known.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COL=A[|B]", help="Keep such rows; != drops them.")
    ] = None,
    skip_faulty: Annotated[
        bool, Option("--skip-faulty", help="List and leave out rows that cannot be a case.")
    ] = False,
    test_from: Annotated[Day, _day("Split by time: the first test date.")] = None,
    validation_from: Annotated[Day, _day("And the first validation date.")] = None,
    test_share: Annotated[float | None, Option(help="Split by group. Default: 0.2.")] = None,
    validation_share: Annotated[
        float | None, Option(help="And for validation. Default: 0.2.")
    ] = None,
    seed: Annotated[
        int | None,
        Option(help="Chooses the split (default 0), or a world's cases (default: at random)."),
    ] = None,
    name: Annotated[str | None, Option(help="The suite's name. Default: the table's.")] = None,
    suite_version: Annotated[str, Option(help="The suite's version.")] = "1",
    published_at: Annotated[Day, _day("When the results became public.")] = None,
    origin: Annotated[
        Literal["observed", "synthetic"], Option(help="Where the gold comes from.")
    ] = "observed",
    decimal: Decimal = None,
    dates: Dates = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Turn a table into a suite. --response, --count, --share or --effect says what it holds.

    Example: eba forecast build polls.csv --out polls.json --question text --share yes --share no
    --remainder unsure --date end --rights "CC BY 4.0"
    """
    # Every other parameter is the recipe's field of the same name.
    given = {key: value for key, value in locals().items() if value is not None}
    for key in ("out", "force", "as_json"):
        given.pop(key, None)
    if world:
        _from_world(given, out, force, as_json)
        return
    if not (table and out and rights) or cases or futures:
        remedy = "--cases and --futures are for --world. See --help."
        raise EbaError("give a TABLE with --out and --rights, or a --world", remedy=remedy)

    from eba.tracks.forecast.builder.build import build_file
    from eba.tracks.forecast.builder.options import Recipe
    from eba.tracks.forecast.builder.summary import as_document

    summary = build_file(Recipe(**{"seed": 0, **given}), out, force)
    show(summary, as_document(summary), as_json)


def _from_world(given: dict[str, Any], out: Path | None, force: bool, as_json: bool) -> None:
    from eba.files.overwriting import check_output, or_force
    from eba.files.writing import write_text
    from eba.tracks.forecast.builder.oracle import oracle_suite
    from eba.tracks.forecast.checks import report
    from eba.tracks.forecast.checks.loading import Checked
    from eba.tracks.forecast.suites.files import suite_pieces

    defaults = inspect.signature(build).parameters
    for name, value in given.items():
        if name not in ("world", "cases", "futures", "seed") and value != defaults[name].default:
            cause = f"{'a table' if name == 'table' else '--' + name.replace('_', '-')} was given"
            raise EbaError(cause, remedy="--world takes --cases, --futures, --seed and --out.")
    out = out or Path(f"{given['world']}-oracle.json")
    check_output(out, force=force, remedy=or_force())
    counts = given.get("cases", 120), given.get("futures", 100)
    checked = Checked(oracle_suite(given["world"], *counts, given.get("seed")), [])
    write_text(out, suite_pieces(checked.suite))
    result = report.as_json(checked, None) | {"out": str(out)}
    show(result, report.as_document(checked, result, out), as_json)
