"""`eba trial`: from a plan and its assignment to a claim, and pooling and rehearsing trials."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from eba.commands.function import command
from eba.commands.results import Result, sentences
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import RESULT, Argument, Option, Options
from eba.files.options import TableOptions
from eba.report.parts import Document, Section
from eba.trials.options import (
    AnalyzeOptions,
    AssignOptions,
    PlanFile,
    PoolOptions,
    SimulateOptions,
)

if TYPE_CHECKING:
    from eba.report.saving import ResultFiles
    from eba.runs.scorecard import Scorecard
    from eba.trials.assignment.assign import Assignment
    from eba.trials.claims.claim import ClaimFile
    from eba.trials.claims.receipts import SignedReceipt, Statement
    from eba.trials.plans.plan import TrialPlan
    from eba.trials.plans.review import CheckedPlan, NewPlan, Registration
    from eba.trials.pooling.collection import Collection
    from eba.trials.pooling.pool import Pooled
    from eba.trials.rehearsal.rehearse import Rehearsal

Saved = TypeVar("Saved", "Pooled", "Rehearsal")


class PlanRequest(Options):
    plan: PlanFile
    new: Annotated[bool, Option("Write a commented example to start from.")] = False


@command(PlanRequest)
def plan_trial(request: PlanRequest) -> Result["CheckedPlan | NewPlan"]:
    """Check a trial's plan, and give its power and sample size.

    Returns: A `Result` with the plan's hash, its content, its power and any warnings.

    Example: eba trial plan pilot.toml --new

    Example: eba.plan_trial("pilot.toml")
    """
    from eba.trials.plans.report import plan_document
    from eba.trials.plans.review import check_plan, write_template

    if request.new:
        typed = f"eba trial plan {shlex.quote(str(request.plan))}"
        said = f"Wrote an example. Edit it, then run: {typed}"
        return Result(write_template(request.plan), sentences(said))
    checked = check_plan(request.plan)
    return Result(checked, plan_document(checked))


class RegisterRequest(Options):
    plan: PlanFile
    amend: Annotated[str | None, Option("Record an edit to a registered plan.", "REASON")] = None
    registry: Annotated[str | None, Option("An outside registry that holds this version.")] = None
    id: Annotated[str | None, Option("The trial's id there.", "ID")] = None
    date: Annotated[str | None, Option("The day it was registered there.", "DATE")] = None


@command(RegisterRequest)
def register_trial(request: RegisterRequest) -> Result["Registration"]:
    """Freeze a plan by its hash, amend it, or note its outside registration.

    Returns: A `Result` with the plan's hash, its amendments and its outside registrations.

    Example: eba trial register pilot.toml --registry OSF --id abc12 --date 2026-03-04

    Example: eba.register_trial("pilot.toml", registry="OSF", id="abc12", date="2026-03-04")
    """
    from eba.trials.plans.plan import as_day
    from eba.trials.plans.registration import register
    from eba.trials.plans.report import registration_document
    from eba.trials.plans.review import registration_of

    registry, id, date, outside = request.registry, request.id, request.date, None
    if registry is not None and id is not None and date is not None:
        try:
            outside = (registry, id, as_day(date))
        except ValueError as error:
            remedy = "Give the day that the registry shows."
            raise EbaError(f"{flag('date')} {error}", remedy=remedy) from error
    elif (registry, id, date) != (None, None, None):
        cause = f"{flag('registry')}, {flag('id')} and {flag('date')} go together"
        raise EbaError(cause, remedy="Give all three.")
    history, added = register(request.plan, request.amend, outside)
    result = registration_of(request.plan, history, added)
    return Result(result, registration_document(history.content.title, result))


@command(AssignOptions)
def assign_trial(request: AssignOptions) -> Result["Assignment"]:
    """Assign consenting people to the plan's arms. Run it again to add a later wave.

    Returns: A `Result` with the arms' sizes and balance. The table itself is written to `out`.

    Example: eba trial assign people.csv --plan pilot.toml --out arms.csv

    Example: eba.assign_trial("people.csv", plan="pilot.toml", out="arms.csv")
    """
    from eba.trials.assignment.assign import assign
    from eba.trials.assignment.report import as_document

    result = assign(request)
    return Result(result, as_document(result))


@command(AnalyzeOptions)
def analyze_trial(request: AnalyzeOptions) -> Result["ClaimFile"]:
    """Estimate a trial's effects, and say what may be claimed.

    With flags in place of a plan, the analysis counts as exploration.

    Returns: A `Result` with the claim, its evidence level, the participant flow and each effect.

    Example: eba trial analyze data.csv --plan plan.toml

    Example: eba trial analyze data.csv --outcome y --arm group --control 0

    Example: eba.analyze_trial("data.csv", outcome="y", arm="group", control=0)
    """
    from eba.report.saving import REPORT, ResultFiles
    from eba.trials.claims.conclusion import conclude

    plan, notes = request.plan, []
    folder = request.out or (plan and plan.with_name(f"{plan.stem}-results"))
    keys = ("claim", "digest")
    files = ResultFiles.within(folder, "claim.json", REPORT, keys, request.replicates)
    concluded = conclude(request)

    def document() -> Document:
        # Loading the charts' library would take longer than most analyses do.
        from eba.trials.claims.report import as_document

        return as_document(concluded)

    if files:
        files.write(concluded.to_json(), document())
        notes.append(f"Wrote claim.json and {REPORT} in {folder}")
    flow = concluded.flow
    complete = flow is not None and not any(a.missing_outcome or a.withdrawn for a in flow.arms)
    # Dropout is part of a trial's result, and no second call could remedy it.
    return Result(concluded, document, notes, complete=complete, accepted=True)


class SignRequest(Options):
    plan: Annotated[Path, Argument("The trial's plan, which names you as a witness.")]
    key: Annotated[Path, Option("Your key, from eba keygen.")]
    people: Annotated[int, Option("How many people it stands for.")]
    date: Annotated[str, Option("The day of the reading, or the last action.", "DATE")]
    out: Annotated[Path, Option("A new file for what you sign.", "FILE", RESULT)]
    executed: Annotated[str | None, Option("An action that you saw run. Name nobody.", "WHAT")] = (
        None
    )
    reading: Annotated[
        str | None, Option("A total or mean that you read. Name nobody.", "WHAT")
    ] = None
    before: Annotated[float | None, Option("The reading before the action.")] = None
    after: Annotated[float | None, Option("The reading after it.")] = None
    unit: Annotated[str | None, Option("The reading's unit.")] = None
    arm: Annotated[str | None, Option("Default: the only arm that acts.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        executed, reading = flag("executed"), flag("reading")
        if (self.executed is None) == (self.reading is None):
            raise EbaError("say what you sign", remedy=f"Give either {executed} or {reading}.")
        if len({each is None for each in (self.reading, self.before, self.after, self.unit)}) > 1:
            cause = f"{reading}, {flag('before')}, {flag('after')} and {flag('unit')} go together"
            raise EbaError(cause, remedy=f"Give all four, or {executed} alone.")


@command(SignRequest)
def sign_trial(request: SignRequest) -> Result["SignedReceipt"]:
    """As a witness, sign that an action ran (P1), or a reading of what it changed (P2).

    Returns: A `Result` with the statement and its signature, which are also written to `out`.

    Example: eba trial sign pilot.toml --key bank.key --executed "Refunds paid" --people 120
    --date 2026-03-04 --out paid.json

    Example: eba.sign_trial("pilot.toml", key="bank.key", executed="Refunds paid", people=120,
    date="2026-03-04", out="paid.json")
    """
    from eba.core.signing import load_key
    from eba.files.overwriting import check_output
    from eba.files.writing import write_json
    from eba.trials.claims.phrases import witnessed
    from eba.trials.claims.receipts import signed, with_witness
    from eba.trials.plans.registration import read_history

    check_output(request.out)
    plan = read_history(request.plan).content
    receipt = signed(_statement(request, plan), plan, load_key(request.key))
    write_json(request.out, receipt.to_json())
    said = witnessed(with_witness(receipt.statement, receipt.key, plan))
    wrote = f"Wrote {request.out}. Give it to eba trial analyze with --receipt."
    return Result(receipt, sentences(said, wrote))


def _statement(request: SignRequest, plan: "TrialPlan") -> "Statement":
    from pydantic import ValidationError

    from eba.trials.claims.receipts import Execution, Reading

    if request.arm is None and len(plan.arms) > 2:
        remedy = f"Name one with {flag('arm')}."
        raise EbaError("has several arms that act", file=request.plan, remedy=remedy)
    arm = request.arm or plan.ordered_arms[1].name
    about = {"plan": plan.hash, "arm": arm, "people": request.people, "on": request.date}
    values = {"before": request.before, "after": request.after, "unit": request.unit}
    try:
        if request.reading is None:
            return Execution.model_validate({**about, "what": request.executed})
        return Reading.model_validate({**about, "what": request.reading, **values})
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{fault['loc'][-1]}: {fault['msg'].removeprefix('Value error, ')}"
        raise EbaError(cause, remedy="See eba trial sign --help.") from error


class AttachRequest(Options):
    run: Annotated[Path, Argument("The folder of a run of the agent that the plan names.")]
    claim: Annotated[Path, Argument("The claim.json that eba trial analyze wrote.")]


@command(AttachRequest)
def attach_trial(request: AttachRequest) -> "Result[Scorecard]":
    """Fill a run's welfare from a trial of the same agent. It cannot be taken back.

    Returns: A `Result` with the run's new scorecard.

    Example: eba trial attach eba-runs/my-agent pilot-results/claim.json

    Example: eba.attach_trial("eba-runs/my-agent", "pilot-results/claim.json")
    """
    from eba.runs.folder import RunFolder
    from eba.runs.welfare import welfare_section
    from eba.trials.claims.attachment import attach

    folder = RunFolder(request.run)
    scorecard = attach(request.claim, folder).scorecard
    closing = Section("", [], [f"The run's own tests stay at P0. Read the page: {folder.page}"])
    return Result(scorecard, Document("", [welfare_section(scorecard.welfare), closing]))


@command(PoolOptions)
def pool_trials(request: PoolOptions) -> Result["Pooled"]:
    """Pool the effects of several trials, with random effects.

    Returns: A `Result` with the mean effect, its verdict, and how much the trials differ.

    Example: eba trial pool north/claim.json south/claim.json --out pooled

    Example: eba.pool_trials(["north/claim.json", "south/claim.json"])
    """
    from eba.report.saving import ResultFiles
    from eba.trials.pooling.pool import pool
    from eba.trials.pooling.report import as_document

    keys = ("trials", "heterogeneity")
    files = ResultFiles.within(request.out, "pooled.json", "pooled.html", keys)
    result = pool(_trials_to_pool(request))
    return _saved(result, as_document(result), files)


def _trials_to_pool(request: PoolOptions) -> "Collection":
    from eba.trials.pooling.from_claims import trials_in_claims
    from eba.trials.pooling.from_table import trials_in_table

    files, effect = request.files, flag("effect")
    if not files:
        raise EbaError("there is nothing to pool", remedy="Give claims, or one table.")
    if request.effect is not None:
        if len(files) > 1 or request.outcome or request.arm:
            cause = f"{effect} reads one table, with no {flag('outcome')} or {flag('arm')}"
            raise EbaError(cause, remedy=f"Give one table, or claims without {effect}.")
        return trials_in_table(files[0], request.effect, request)
    names_columns = request.se or request.variance or request.study
    is_one_table = len(files) == 1 and files[0].suffix.lower() != ".json"
    if names_columns or is_one_table or TableOptions.taken_from(request).given():
        remedy = f"Give {effect}, and {flag('se')} or {flag('variance')}."
        raise EbaError(f"a table needs {effect}", remedy=remedy)
    return trials_in_claims(files, request.outcome, request.arm, distinct=request.distinct)


@command(SimulateOptions)
def simulate_trial(request: SimulateOptions) -> Result["Rehearsal"]:
    """Rehearse a planned trial in a world, where the truth is known.

    Returns: A `Result` with each arm's power, bias and coverage, and the rate of false claims.

    Example: eba trial simulate pilot.toml --world benefits --out rehearsal

    Example: eba.simulate_trial("pilot.toml", world="benefits", trials=200)
    """
    from eba.files.overwriting import check_output
    from eba.files.writing import write_text
    from eba.report.saving import ResultFiles
    from eba.trials.plans.registration import read_history
    from eba.trials.rehearsal.example import EXAMPLE, is_example
    from eba.trials.rehearsal.rehearse import rehearse
    from eba.trials.rehearsal.report import as_document

    out = request.out
    files = ResultFiles.within(out, "rehearsal.json", "rehearsal.html", ("world", "false_claims"))
    if out:
        check_output(out / EXAMPLE, is_example)
    result, example = rehearse(read_history(request.plan).content, request)
    if out:
        data = out / EXAMPLE
        check_output(data, is_example)
        write_text(data, example)
        # With its own --out, so that it cannot replace a real claim beside the plan.
        words = ("eba", "trial", "analyze", data, "--plan", request.plan, "--out", out / "example")
        result = result.model_copy(
            update={"example": str(data), "next": shlex.join(map(str, words))}
        )
    return _saved(result, as_document(result), files)


def _saved(result: Saved, document: Document, files: "ResultFiles | None") -> Result[Saved]:
    if files is None:
        return Result(result, document)
    files.write(result.to_json(), document)
    return Result(result, document, footer=[f"Read the page: {files.page}"])
