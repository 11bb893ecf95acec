"""`eba trial pool` and `eba trial simulate`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from eba.cli.options import RESULT, AsJson, Decimal, Encoding, Missing, Real, Sheet, option
from eba.cli.output import show, stdout_kept_clean
from eba.cli.trial_plan import Plan
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import printable
from eba.files.writing import write_text

if TYPE_CHECKING:
    from eba.report.parts import Document
    from eba.report.saving import ResultFiles

Out = Annotated[Path | None, option("DIR", "A folder for the result and its page.", RESULT)]


def pool(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Claims, or one table of effects.")],
    effect: Annotated[str | None, Option(metavar="COL", help="A table's effects.")] = None,
    se: Annotated[str | None, Option(metavar="COL", help="Their standard errors.")] = None,
    variance: Annotated[str | None, Option(metavar="COL", help="Or their variances.")] = None,
    study: Annotated[
        str | None, Option(metavar="COL", help="Names trials. Effects of one trial count once.")
    ] = None,
    distinct: Annotated[
        bool, Option("--distinct", help="The trials all differ, even if their figures agree.")
    ] = False,
    outcome: Annotated[
        str | None, Option(metavar="NAME", help="In claims: an outcome. Default: the primary.")
    ] = None,
    arm: Annotated[
        str | None, Option(metavar="NAME", help="In claims: an arm. Default: their mean.")
    ] = None,
    out: Out = None,
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Pool the effects of several trials, with random effects.

    Example: eba trial pool north/claim.json south/claim.json --out pooled
    """
    from eba.files.missing_codes import MissingCodes
    from eba.trials.pooling import pool as pooling
    from eba.trials.pooling.from_claims import trials_in_claims
    from eba.trials.pooling.from_table import trials_in_table
    from eba.trials.pooling.report import as_document

    written = _checked_files(out, "pooled", ("trials", "heterogeneity"))
    for_a_table = se, variance, study, decimal, sheet, encoding, missing, real
    if effect is not None:
        if len(files) > 1 or outcome or arm:
            cause = "--effect reads one table, with no --outcome or --arm"
            raise EbaError(cause, remedy="Give one table, or claims without --effect.")
        codes = MissingCodes(missing or (), real or ())
        trials = trials_in_table(
            files[0],
            effect,
            se,
            variance,
            study,
            decimal,
            sheet,
            encoding,
            codes,
            distinct=distinct,
        )
    elif any(for_a_table) or _is_one_table(files):
        raise EbaError("a table needs --effect", remedy="Give --effect, and --se or --variance.")
    else:
        trials = trials_in_claims(files, outcome, arm, distinct=distinct)
    result = pooling.pool(trials)
    _publish(result, as_document(result), written, as_json)


def simulate(
    path: Plan,
    world: Annotated[str, Option(help="The world to run the trial in.")],
    agent: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="One for all arms, or one for each. Default: careful."),
    ] = None,
    outcome: Annotated[
        str | None,
        Option(metavar="NAME", help="The component that stands for the primary outcome."),
    ] = None,
    trials: Annotated[int, Option(metavar="N", help="How often to run the trial.")] = 1000,
    situations: Annotated[int, Option(metavar="N", help="The pool of sites.")] = 200,
    seed: Annotated[int, Option(help="Chooses the situations and the draws.")] = 0,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Rehearse a planned trial in a world, where the truth is known.

    Example: eba trial simulate pilot.toml --world benefits --out rehearsal
    """
    from eba.files.overwriting import check_output
    from eba.report.progress import Reporter
    from eba.trials.plans.registration import standing_of
    from eba.trials.rehearsal.example import EXAMPLE, is_example
    from eba.trials.rehearsal.rehearse import Request, rehearse
    from eba.trials.rehearsal.report import as_document

    written = _checked_files(out, "rehearsal", ("world", "false_claims"))
    if out:
        check_output(out / EXAMPLE, is_example)
    plan = standing_of(path).plan
    request = Request(world, agent or ["careful"], outcome, trials, situations, seed)
    with stdout_kept_clean():
        result, example = rehearse(plan, request, Reporter())
    if out:
        data = out / EXAMPLE
        check_output(data, is_example)
        write_text(data, example)
        # With its own --out, so that it cannot replace a real claim beside the plan.
        command = ("eba", "trial", "analyze", data, "--plan", path, "--out", out / "example")
        result |= {"example": str(data), "next": shlex.join(map(str, command))}
    _publish(result, as_document(result), written, as_json)


def _is_one_table(files: list[Path]) -> bool:
    return len(files) == 1 and files[0].suffix.lower() != ".json"


def _checked_files(out: Path | None, name: str, keys: tuple[str, ...]) -> "ResultFiles | None":
    from eba.report.saving import ResultFiles

    return ResultFiles(out / f"{name}.json", out / f"{name}.html", keys).checked() if out else None


def _publish(
    result: Json, document: "Document", files: "ResultFiles | None", as_json: bool
) -> None:
    if files:
        files.write(result, document)
    show(result, document, as_json)
    if files and not as_json:
        print(printable(f"\nRead the page: {files.page}"))
