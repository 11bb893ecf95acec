"""What is to be analysed, from a plan or from options, and the notes that an analysis collects."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import ValidationError

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.files.missing_codes import Limits
from eba.trials.estimation.sample import Codes
from eba.trials.options import AnalyzeOptions, PlanSubstitutes
from eba.trials.plans.plan import (
    NO_COLUMN,
    AnalysisPlan,
    Derived,
    Design,
    Filter,
    Kind,
    Outcome,
    Role,
    TrialPlan,
)
from eba.trials.plans.registration import PlanHistory, read_history
from eba.trials.privacy import count_text, shown, shown_total

_RULE = re.compile(r"(.+?)\s*(>=|<=|==?)\s*(.+)")
_DIRECTED = re.compile(r"(.+): ?(higher|lower)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Setup:
    design: Design
    outcomes: list[tuple[Role, Outcome]]
    """The primary one first. From flags, the data decide whether one is yes/no."""
    history: PlanHistory | None = None
    control: str = ""
    """The control arm's value in the data. Like `shares`, it is set only without a plan."""
    shares: dict[str, float] = field(default_factory=dict)
    filters: tuple[Filter, ...] = ()
    derived: tuple[Derived, ...] = ()
    analysis: AnalysisPlan
    subgroups: tuple[str, ...] = ()
    consent: str | None = None
    withdrawn: str | None = None
    smallest_benefit: float | None = None
    finds_id: bool = True
    """Whether to look for a column of people, if none is named."""

    @property
    def small_cell(self) -> int:
        return self.analysis.small_cell

    @property
    def plan(self) -> TrialPlan | None:
        return self.history.content if self.history else None

    @property
    def period(self) -> str | None:
        return self.design.period_column

    @property
    def primary(self) -> Outcome:
        return self.outcomes[0][1]


def setup_of(request: AnalyzeOptions) -> Setup:
    if request.plan is None:
        try:
            return _from_flags(request)
        except ValidationError as error:
            raise EbaError(
                "a flag's value is blank", remedy="See eba trial analyze --help."
            ) from error
    if given := request.plan_substitutes:
        raise EbaError(
            f"{', '.join(map(flag, given))} would change what the plan says",
            file=request.plan,
            remedy=f"Amend the plan, or leave out {flag('plan')} for an exploratory analysis.",
        )
    history = read_history(request.plan)
    plan = history.content
    return Setup(
        design=plan.design,
        outcomes=plan.outcomes,
        history=history,
        filters=plan.filters,
        derived=plan.derived,
        analysis=plan.analysis,
        subgroups=tuple(group.column for group in plan.subgroups),
        consent=plan.consent.column,
        withdrawn=plan.consent.withdrawn,
        smallest_benefit=plan.primary.smallest_benefit,
    )


def _from_flags(flags: PlanSubstitutes) -> Setup:
    if flags.outcome is None or flags.arm is None or flags.control is None:
        needed = {"outcome": "COL", "arm": "COL", "control": "VALUE"}
        options = " ".join(flag(name, placeholder=what) for name, what in needed.items())
        remedy = f"Give {flag('plan', placeholder='PLAN')}, or all of {options}."
        raise EbaError("nothing says what to compare", remedy=remedy)
    if flags.smallest_benefit is not None and not 0 < flags.smallest_benefit < math.inf:
        raise EbaError(
            f"{flag('smallest_benefit')} is not above zero", remedy="Give its size, unsigned."
        )
    named: list[tuple[Role, str, str | None, str | None]] = [
        ("primary", flags.outcome, flags.better or "higher", flags.event)
    ]
    further: dict[Role, Sequence[str]] = {
        "secondary": flags.secondary,
        "harm": flags.harm,
        "cost": flags.cost,
    }
    named += [(role, *_further(role, text)) for role, texts in further.items() for text in texts]
    outcomes = [(each[0], _outcome(*each[1:], flags.measured_on)) for each in named]
    setup = Setup(
        design=_design(flags),
        outcomes=with_limits(outcomes, flags.limits),
        control=flags.control,
        shares=dict(map(_share, flags.expected_share)),
        filters=tuple(map(_filter, flags.where)),
        analysis=AnalysisPlan(
            covariates=tuple(dict.fromkeys(flags.covariate)),
            planned_size=flags.interim,
            interim_looks=flags.interim is not None,
        ),
        subgroups=tuple(dict.fromkeys(flags.subgroup)),
        withdrawn=flags.withdrawn,
        smallest_benefit=flags.smallest_benefit,
        finds_id=flags.id != NO_COLUMN,
    )
    _refuse_double_roles(setup)
    return setup


def _further(role: Role, text: str) -> tuple[str, str | None, str | None]:
    """The column, direction and event of COL[=EVENT][:higher|:lower]."""
    directed = _DIRECTED.fullmatch(text)
    better = directed[2].lower() if directed else None
    if role != "secondary" and better == "higher":
        remedy = f"If more of it is better, give it with {flag('secondary')}."
        raise EbaError(f"{flag(role)} {quoted(text)}: less of a {role} is better", remedy=remedy)
    column, _, event = (directed[1] if directed else text).partition("=")
    return column, better if role == "secondary" else "lower", event or None


def _outcome(
    column: str, better: str | None, event: str | None, measured_on: str | None
) -> Outcome:
    kind = "number" if event is None else "yes_no"
    written = {"name": column, "column": column, "unit": f"units of {column}", "better": better}
    return Outcome.model_validate(
        written | {"kind": kind, "event": event, "measured_on": measured_on}
    )


def _design(flags: PlanSubstitutes) -> Design:
    kind: Kind = "cluster" if flags.assigned_by else "individual"
    person, unit = None if flags.id == NO_COLUMN else flags.id, flags.assigned_by
    if flags.available or flags.probability:
        kind, person = "micro_randomised", person or flags.cluster
        if not (person and flags.probability) or flags.saturation or unit:
            raise EbaError(
                f"a micro-randomised trial needs {flag('probability')} and {flag('id')}, "
                "and assigns no groups",
                remedy=f"For people who were assigned once, give the chance "
                f"with {flag('expected_share')}.",
            )
        if flags.period not in (None, NO_COLUMN):
            option = flag("probability", placeholder="COL")
            remedy = f"Give each row's own chance with {option}, which allows for time."
            raise EbaError(f"{flag('period')} is not for a micro-randomised trial", remedy=remedy)
    elif flags.saturation:
        kind, unit = "two_stage", flags.assigned_by or flags.cluster
        if not unit:
            remedy = f"Name the groups that were given a saturation with {flag('cluster')}."
            raise EbaError(f"{flag('saturation')} needs clusters", remedy=remedy)
    chance = _number(flags.probability or "")
    if chance is not None and not 0 < chance < 1:
        raise EbaError(f"{flag('probability')} is not between 0 and 1", remedy="Write 60% as 0.6.")
    same = ("arm", "cluster", "block", "period", "took", "assigned_on", "available", "saturation")
    return Design(
        kind=kind,
        id=person,
        assigned_by=unit,
        probability=chance or flags.probability,
        **{name: getattr(flags, name) for name in same},
    )


def _number(text: str) -> float | None:
    try:
        return float(text) if math.isfinite(float(text)) else None
    except ValueError:
        return None


def _share(text: str) -> tuple[str, float]:
    arm, _, written = text.rpartition("=")
    share = _number(written)
    if share is None or not 0 < share < 1:
        remedy = "Write 0.5, or ARM=0.25 for each arm but the control."
        raise EbaError(
            f"{flag('expected_share')} {quoted(text)} is not between 0 and 1", remedy=remedy
        )
    return arm, share


def _filter(text: str) -> Filter:
    if rule := _RULE.fullmatch(text):
        column, sign, value = rule.groups()
        if sign.startswith("=") and not column.endswith("!"):
            return Filter(column=column, one_of=tuple(value.split("|")))
        if sign in (">=", "<=") and (limit := _number(value)) is not None:
            key = "at_least" if sign == ">=" else "at_most"
            return Filter.model_validate({"column": column, key: limit})
    remedy = "Write COL=VALUE, COL=A|B, COL>=NUMBER or COL<=NUMBER."
    raise EbaError(f"a {flag('where')} cannot be read", remedy=remedy)


def _refuse_double_roles(setup: Setup) -> None:
    """Adjusting for, splitting by or selecting on what the arm can change biases the effect."""
    design = setup.design
    later = {folded(design.arm): "the arm"}
    for _, outcome in setup.outcomes:
        if role := later.get(folded(outcome.column)):
            cause = f"the outcome {quoted(outcome.column)} is already {role}"
            raise EbaError(cause, remedy="Give each column one role.")
        later[folded(outcome.column)] = "an outcome"
    earlier = [("id", design.id), ("cluster", design.cluster), ("block", design.block)]
    earlier += [("period", setup.period)]
    earlier += [("covariate", column) for column in setup.analysis.covariates]
    earlier += [("subgroup", column) for column in setup.subgroups]
    earlier += [("where", rule.column) for rule in setup.filters if rule.column != design.arm]
    for name, column in earlier:
        role = later.get(folded(column or ""))
        role = role or ("take-up" if column and column == design.took else None)
        if column and role:
            remedy = "Use only what was settled before assignment."
            raise EbaError(f"{flag(name)} {quoted(column)} is {role}", remedy=remedy)


@dataclass
class Notes:
    small_cell: int
    has_plan: bool
    departures: list[str] = field(default_factory=list)
    primary_departures: list[str] = field(default_factory=list)
    """Those that touch the primary analysis, and so rule out P4."""
    warnings: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    """Limitations that the claim's text must state."""

    def limit(self, text: str) -> None:
        self.limits.append(text)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def depart(self, text: str, *, primary: bool = True) -> None:
        """Notes a departure from the plan or, without a plan, a warning."""
        if not self.has_plan:
            self.warn(text)
        elif text not in self.departures:
            self.departures.append(text)
            self.primary_departures += [text] * primary

    def count(self, people: int, of: int | None = None) -> str:
        """Says "all" for the total, which could reveal a suppressed count by subtraction."""
        if people == of:
            return "all"
        return count_text(shown(people, self.small_cell))

    def count_lost(self, arms: Codes) -> str:
        """The number of rows, whose arms are given. It is a range if one arm's is suppressed."""
        total = shown_total(np.bincount(arms).tolist(), self.small_cell)
        is_range = isinstance(total, str) and len(arms) >= self.small_cell
        return str(total) if is_range else self.count(len(arms))


def with_limits(
    outcomes: list[tuple[Role, Outcome]], entries: Sequence[str]
) -> list[tuple[Role, Outcome]]:
    """Each entry is [COL=]LOW:HIGH. Without a column it is the primary outcome's."""
    names = [folded(outcome.column) for _, outcome in outcomes]
    limits: dict[str, Limits] = {}
    for entry in entries:
        column, _, written = entry.rpartition("=")
        name, given = folded(column) if column else names[0], _limits(entry, written)
        if name not in names:
            known = ", ".join(quoted(outcome.column) for _, outcome in outcomes)
            remedy = f"Limits belong to one of {known}."
            raise EbaError(f"{flag('limits')} {quoted(entry)} names no outcome", remedy=remedy)
        if outcomes[names.index(name)][1].kind == "yes_no" and given != (0, 1):
            raise EbaError(
                f"{flag('limits')} {quoted(entry)} is for a yes/no outcome", remedy="Omit it."
            )
        if limits.setdefault(name, given) != given:
            raise EbaError(f"{flag('limits')} is given twice for one outcome", remedy="Keep one.")
    return [
        (role, outcome.model_copy(update={"limits": limits.get(name)}))
        for name, (role, outcome) in zip(names, outcomes, strict=True)
    ]


def _limits(entry: str, written: str) -> Limits:
    try:
        low, high = map(float, re.split(r":|\.\.", written))
    except ValueError:
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        remedy = "Write the lowest and highest possible value, as in 1:5 or spent=0:10000."
        raise EbaError(f"{flag('limits')} {quoted(entry)} is not LOW:HIGH", remedy=remedy)
    return low, high
