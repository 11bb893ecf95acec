"""The options of the trial commands that the code in this package reads."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from eba.core.hashing import LARGEST_INTEGER
from eba.core.options import FRAME, RESULT, TABLE, Argument, Form, Option, Options, listed
from eba.files.options import DatedTableOptions, TableOptions

Assigner = Literal["eba", "growthbook"]
PlanFile = Annotated[Path, Argument("The plan, a TOML file.", "PLAN")]
ResultFolder = Annotated[
    Path | None, Option("A folder for the result and its page.", "DIR", RESULT)
]


def _ranges(limits: object) -> list[str]:
    """As [COL=]LOW:HIGH. Python may give a pair, or a dict with a pair for each column."""
    if isinstance(limits, Mapping):
        return [f"{column}={text}" for column, pair in limits.items() for text in _ranges(pair)]
    given = listed(limits)
    return given if all(isinstance(each, str) for each in given) else [":".join(map(str, given))]


_RANGES = Form(_ranges, "tuple[float, float] | Mapping[str, tuple[float, float]]")


class AssignOptions(DatedTableOptions):
    people: Annotated[Path, Argument("A table with one row for each person.", form=FRAME)]
    plan: Annotated[Path, Option("The trial's plan.")]
    out: Annotated[Path, Option("The table to write: .csv, .xlsx or .jsonl.", "FILE", RESULT)]
    seed: Annotated[
        str | None, Option("Default: a random one, which is stored beside the plan.", "TEXT")
    ] = None
    assigner: Annotated[Assigner | None, Option("Who draws. Default: eba.")] = None
    last_wave: Annotated[Path | None, Option("The last wave's table, if it has been moved.")] = None
    exposures: Annotated[
        Path | None, Option("Draw nothing; take the arms from this GrowthBook export.", form=FRAME)
    ] = None
    experiment: Annotated[
        str | None, Option("The experiment, if the export has several.", "KEY")
    ] = None
    set_aside_mixed: Annotated[bool, Option("Leave out and count who saw several variations.")] = (
        False
    )


class PlanSubstitutes(Options):
    """What a plan settles. An exploratory analysis gives these in its place."""

    outcome: Annotated[str | None, Option("The primary outcome.", "COL")] = None
    arm: Annotated[str | None, Option("What each person was assigned.", "COL")] = None
    control: Annotated[str | None, Option("The arm that is NO_ACTION.", "VALUE")] = None
    event: Annotated[str | None, Option("The outcome that counts as yes.", "VALUE")] = None
    better: Annotated[
        Literal["higher", "lower"] | None,
        Option("Which way the primary outcome is better. Default: higher."),
    ] = None
    cluster: Annotated[str | None, Option("How errors cluster.", "COL")] = None
    assigned_by: Annotated[str | None, Option("The groups that were assigned whole.", "COL")] = None
    block: Annotated[str | None, Option("The blocks within which people were assigned.", "COL")] = (
        None
    )
    period: Annotated[
        str | None,
        Option("A stepped wedge or ramped split: the time to compare within, or none.", "COL"),
    ] = None
    took: Annotated[
        str | None, Option("Who took the action, for the effect among compliers.", "COL")
    ] = None
    covariate: Annotated[Sequence[str], Option("A measure from before assignment.", "COL")] = ()
    where: Annotated[
        Sequence[str], Option("Keep rows with COL=A, COL=A|B, COL>=N or COL<=N.", "RULE")
    ] = ()
    id: Annotated[
        str | None, Option("The person, whose rows count as one. It is never shown.", "COL")
    ] = None
    probability: Annotated[
        str | None, Option("Micro-randomised: the chance of an action.", "COL|P")
    ] = None
    available: Annotated[
        str | None, Option("Micro-randomised: whether one could be taken.", "COL")
    ] = None
    saturation: Annotated[
        str | None, Option("Two stages: each cluster's assigned share.", "COL")
    ] = None
    secondary: Annotated[
        Sequence[str],
        Option("A further outcome. For a verdict, end it with :higher or :lower.", "COL[=EVENT]"),
    ] = ()
    harm: Annotated[Sequence[str], Option("A harm.", "COL[=EVENT]")] = ()
    cost: Annotated[Sequence[str], Option("A cost.", "COL[=EVENT]")] = ()
    subgroup: Annotated[Sequence[str], Option("Labels to split the effect by.", "COL")] = ()
    withdrawn: Annotated[str | None, Option("Who withdrew. Their data are not used.", "COL")] = None
    assigned_on: Annotated[str | None, Option("The date of assignment.", "COL")] = None
    measured_on: Annotated[str | None, Option("The date of the outcomes.", "COL")] = None
    expected_share: Annotated[
        Sequence[str], Option("An arm's planned share, to check the arms' sizes.", "[ARM=]P")
    ] = ()
    smallest_benefit: Annotated[float | None, Option("The least that would matter.")] = None
    interim: Annotated[int | None, Option("An interim look at a trial of N people.", least=1)] = (
        None
    )
    limits: Annotated[
        Sequence[str],
        Option(
            "An outcome's lowest and highest possible value.", "[COL=]LOW:HIGH", TABLE, form=_RANGES
        ),
    ] = ()


class AnalyzeOptions(PlanSubstitutes, DatedTableOptions):
    table: Annotated[
        Path | None,
        Argument(
            "A table with a row for each person or visit. Receipts need none.", "FILE", form=FRAME
        ),
    ] = None
    plan: Annotated[Path | None, Option("The trial's plan, in place of the flags.")] = None
    assignment: Annotated[
        Path | None,
        Option("The table from `assign`. People absent from the data count as lost.", form=FRAME),
    ] = None
    origin: Annotated[
        Literal["observed", "synthetic"] | None, Option("Declare where the data come from.")
    ] = None
    explore: Annotated[bool, Option("Add refutations and heterogeneity, as exploration.")] = False
    receipt: Annotated[Sequence[Path], Option("A witness's signed receipt or reading.")] = ()
    replicates: Annotated[
        Sequence[Path], Option("The claim of a trial that this one repeats.")
    ] = ()
    population_differs: Annotated[
        str | None, Option("How this population differs from the repeated trial's.", "HOW")
    ] = None
    out: Annotated[
        Path | None,
        Option(
            "A folder for claim.json and report.html. Default: one beside the plan.", "DIR", RESULT
        ),
    ] = None

    @property
    def plan_substitutes(self) -> list[str]:
        """The names of those that were given."""
        return PlanSubstitutes.taken_from(self).given()


class PoolOptions(TableOptions):
    files: Annotated[Sequence[Path], Argument("Claims, or one table of effects.", "FILE")]
    effect: Annotated[str | None, Option("A table's effects.", "COL")] = None
    se: Annotated[str | None, Option("Their standard errors.", "COL")] = None
    variance: Annotated[str | None, Option("Or their variances.", "COL")] = None
    study: Annotated[
        str | None, Option("Names trials. Effects of one trial count once.", "COL")
    ] = None
    distinct: Annotated[bool, Option("The trials all differ, even if their figures agree.")] = False
    outcome: Annotated[str | None, Option("In claims: an outcome. Default: the primary.")] = None
    arm: Annotated[str | None, Option("In claims: an arm. Default: their mean.")] = None
    out: ResultFolder = None


class SimulateOptions(Options):
    plan: PlanFile
    world: Annotated[str, Option("The world to run the trial in.")]
    agent: Annotated[
        Sequence[str], Option("One for all arms, or one for each. Default: careful.", "SPEC")
    ] = ()
    outcome: Annotated[str | None, Option("The component that stands for the primary outcome.")] = (
        None
    )
    trials: Annotated[int, Option("How often to run the trial.", least=2, most=1_000_000)] = 1000
    situations: Annotated[int, Option("The pool of sites.", least=2, most=100_000)] = 200
    seed: Annotated[
        int, Option("Chooses the situations and the draws.", least=0, most=LARGEST_INTEGER)
    ] = 0
    out: ResultFolder = None
