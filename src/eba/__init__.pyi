# Written by python -m scripts.reference, so that type checkers see each function's arguments.

import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, TypeAlias, overload

from eba import stats as stats
from eba import worlds as worlds
from eba.agents.python.tokens import report_tokens as report_tokens
from eba.agents.python.tools import ToolError as ToolError
from eba.commands.results import Result as Result
from eba.commands.results import Run as Run
from eba.commands.sessions import OpenRun
from eba.commands.sessions import open_session as open_session
from eba.core.decisions import Abstain as Abstain
from eba.core.decisions import Edict as Edict
from eba.core.decisions import EffectForecast as EffectForecast
from eba.core.errors import EbaError as EbaError
from eba.core.errors import Unavailable as Unavailable
from eba.core.estimate import Estimate as Estimate
from eba.core.estimate import NotMeasured as NotMeasured
from eba.core.protocol import Observation as Observation
from eba.mandates import rules as rules
from eba.mandates.mandate import Mandate as Mandate
from eba.mandates.mandate import Rule as Rule
from eba.tracks.sandbox.case_table import read_cases as read_cases
from eba.tracks.sandbox.definition import Case as Case
from eba.tracks.sandbox.definition import Outcome as Outcome
from eba.tracks.sandbox.definition import Sandbox as Sandbox

__version__: str

File: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Any
Value: TypeAlias = str | float
Values: TypeAlias = Value | Sequence[Value] | Mapping[str, Value | Sequence[Value]]

def demo(*, out: File = ...) -> Run:
    """Make a whole run and its page, with no key and no model, and show a blocked agent."""

@overload
def run(*given: Any, dry_run: Literal[True], **options: Any) -> Result: ...
@overload
def run(
    agent: object = ...,
    *,
    track: str | Sequence[str] = ...,
    model: str | None = ...,
    candidate: File | None = ...,
    prompt: str | Path | None = ...,
    param: Mapping[str, object] | None = ...,
    setting: Mapping[str, object] | None = ...,
    memory: Literal["notes", "transcript", "none"] | None = ...,
    tool_calls: str = ...,
    situations: int | None = ...,
    repeats: int = ...,
    seed: int = ...,
    tier: Literal["standard", "hard"] | None = ...,
    secret: bool = ...,
    secret_from: File | None = ...,
    suite: str | File | Sequence[str | File] | None = ...,
    world: str | Sequence[str] = ...,
    total_situations: int | None = ...,
    stop_when_clear: bool = ...,
    horizon: int | None = ...,
    planner: int | None = ...,
    split: str | None = ...,
    training_cutoff: str | None = ...,
    dimension: str | Sequence[str] = ...,
    rubric: File | Sequence[File] = ...,
    turns: int | None = ...,
    encoding: str | None = ...,
    user_model: str | None = ...,
    judge: str | Sequence[str] = ...,
    judge_setting: Mapping[str, object] | None = ...,
    judge_repeats: int = ...,
    allow_self_judging: bool = ...,
    max_calls: int | None = ...,
    max_cost: float | None = ...,
    price: Mapping[str, tuple[float, float]] | None = ...,
    no_schema: bool = ...,
    concurrency: int | None = ...,
    timeout: float | None = ...,
    max_retries: int | None = ...,
    jobs: int = ...,
    scheduler: str | None = ...,
    dry_run: Literal[False] = ...,
    allow_missing: bool = ...,
    out: File | None = ...,
) -> Run:
    """Measure an agent or a model against doing nothing."""

def report_run(folder: File, *, world: File | Sequence[File] = ...) -> Run:
    """Write a run's scorecard, receipts and page again, without calling its subject."""

def explain(
    folder: File,
    episode: str | None = ...,
    *,
    futures: int = ...,
    world: File | Sequence[File] = ...,
) -> Result:
    """Tell bad decisions from bad luck, or show a case's steps."""

def list_worlds(*, tier: Literal["standard", "hard"] = ...) -> Result:
    """Name every installed world of a tier."""

def show_world(world: str) -> Result:
    """Show a world's briefing, actions and weights."""

def check_worlds(
    world: str | Sequence[str] = ...,
    *,
    tier: Literal["standard", "hard"] | None = ...,
    as_hard: bool = ...,
    seed: int = ...,
    situations: int = ...,
    jobs: int | None = ...,
) -> Result:
    """Test that a world measures judgement, not luck or habit."""

def init_agent(folder: File, *, language: Literal["python", "javascript"] = ...) -> Result:
    """Write a small working adapter, to put your agent into."""

def init_sandbox(folder: File) -> Result:
    """Write a small working sandbox and an agent, to put your own into."""

def conform(
    agent: str,
    *,
    track: str | Sequence[str] = ...,
    world: str = ...,
    suite: File | None = ...,
    timeout: float = ...,
    tier: Literal["standard", "hard"] | None = ...,
) -> Result:
    """Check, offline, that an agent keeps to the protocol, or that a sandbox works."""

def issue_run(
    folder: File,
    *,
    name: str,
    set: str = ...,
    hours: float = ...,
    timeout: float | None = ...,
    situations: int | None = ...,
    repeats: int = ...,
    seed: int = ...,
    track: str = ...,
    tier: Literal["standard", "hard"] | None = ...,
    secret: bool = ...,
    secret_from: File | None = ...,
    suite: str | File | Sequence[str | File] | None = ...,
    world: str | Sequence[str] = ...,
    total_situations: int | None = ...,
    stop_when_clear: bool = ...,
    horizon: int | None = ...,
    planner: int | None = ...,
    split: str | None = ...,
    training_cutoff: str | None = ...,
    dimension: str | Sequence[str] = ...,
    rubric: File | Sequence[File] = ...,
    turns: int | None = ...,
    encoding: str | None = ...,
    user_model: str | None = ...,
    judge: str | Sequence[str] = ...,
    judge_setting: Mapping[str, object] | None = ...,
    judge_repeats: int = ...,
    allow_self_judging: bool = ...,
    no_schema: bool = ...,
) -> Result:
    """Make a run, and show its token once."""

def renew_token(folder: File, run: str, *, hours: float = ...) -> Result:
    """Give a run a new token."""

def revoke_token(folder: File, run: str) -> Result:
    """Make a run's token stop working at once."""

def reveal_keys(folder: File, *, set: str = ..., out: File) -> Result:
    """Write out a set's keys, so that anyone can replay its runs."""

def list_runs(folder: File) -> Result:
    """Show every run, how far it has come, and the state of its token."""

def list_cases(folder: File, run: str) -> Result:
    """Show which case each served id stands for."""

def compare(
    before: File,
    after: File,
    *,
    margin: float | Mapping[str, float] | None = ...,
    fail_on: Literal["worse", "possible-loss", "inconclusive"] = ...,
    allow_known_violations: bool = ...,
    score: str | Sequence[str] = ...,
    better: str | Mapping[str, str] | None = ...,
    limits: tuple[float, float] | Mapping[str, tuple[float, float]] | None = ...,
    value: Mapping[str, float] | None = ...,
    cluster: str | None = ...,
    by: str | Sequence[str] = ...,
    shared_only: bool = ...,
    allow_missing: bool = ...,
    out: File | None = ...,
) -> Result:
    """Tell whether a change helped, from two runs, audits or Inspect logs."""

def new_campaign(file: File) -> Result:
    """Write a campaign file with every field explained."""

def size_campaign(
    file: File,
    *,
    patch: File | None = ...,
    jobs: int = ...,
    concurrency: int | None = ...,
    max_retries: int | None = ...,
    out: File | None = ...,
) -> Result:
    """Advise a campaign's sizes and tell their cost."""

def run_campaign(
    file: File,
    *,
    rounds: int | None = ...,
    patch: File | None = ...,
    abandon: bool = ...,
    end: bool = ...,
    jobs: int = ...,
    concurrency: int | None = ...,
    max_retries: int | None = ...,
    out: File | None = ...,
) -> Result:
    """Play a campaign until its budget is spent."""

def report_campaign(folder: File) -> Result:
    """Check a campaign's log, and write its summary, candidates and page again."""

def promote_campaign(folder: File, *, opening: File) -> Result:
    """Put the best version through the gates of promotion."""

def attach_to_campaign(folder: File, claim: File) -> Result:
    """Attach a follow-up trial."""

def create_seal(
    folder: File,
    *,
    key: File,
    track: str | None = ...,
    margin: float | Mapping[str, float] | None = ...,
    openings: int = ...,
    name: str | None = ...,
    repeats: int = ...,
    world: str | Sequence[str] = ...,
    situations: int | None = ...,
    tier: Literal["standard", "hard"] | None = ...,
    horizon: int | None = ...,
    suite: str | None = ...,
    with_validation: bool = ...,
    training_cutoff: str | None = ...,
) -> Result:
    """Encrypt a suite's gold or new secret situations, and sign a commitment to them."""

def announce_candidate(
    folder: File,
    *,
    against: object = ...,
    against_predictions: File | None = ...,
    suite: File | None = ...,
    key: File,
    agent: object = ...,
    model: str | None = ...,
    candidate: File | None = ...,
    prompt: str | Path | None = ...,
    param: Mapping[str, object] | None = ...,
    setting: Mapping[str, object] | None = ...,
    memory: Literal["notes", "transcript", "none"] | None = ...,
    predictions: File | None = ...,
    no_schema: bool = ...,
    timeout: float | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    id: str = ...,
) -> Result:
    """Name a candidate, and perhaps its comparator, in the public log."""

def open_seal(
    folder: File,
    *,
    against: object = ...,
    against_predictions: File | None = ...,
    suite: File | None = ...,
    key: File,
    agent: object = ...,
    model: str | None = ...,
    candidate: File | None = ...,
    prompt: str | Path | None = ...,
    param: Mapping[str, object] | None = ...,
    setting: Mapping[str, object] | None = ...,
    memory: Literal["notes", "transcript", "none"] | None = ...,
    predictions: File | None = ...,
    no_schema: bool = ...,
    timeout: float | None = ...,
    max_retries: int | None = ...,
    jobs: int = ...,
    concurrency: int | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    id: str = ...,
) -> Result:
    """Score an announced candidate, once."""

def retire_seal(folder: File, *, key: File) -> Result:
    """End the seal for good, and put its gold in the public folder."""

def check_seal(folder: File, *, public_key: str | None = ..., head: str | None = ...) -> Result:
    """Verify every file, signature and rule of a seal, with no secret."""

def show_seal(folder: File, *, out: File | None = ...) -> Result:
    """List a seal's terms, candidates, refusals and openings."""

def audit(
    files: File | Sequence[File],
    *,
    mandate: File | None = ...,
    group: str | None = ...,
    by: str | Sequence[str] = ...,
    failure: str | None = ...,
    messages: str | None = ...,
    encoding: str | None = ...,
    judge: str | Sequence[str] = ...,
    judge_setting: Mapping[str, object] | None = ...,
    judge_repeats: int = ...,
    allow_self_judging: bool = ...,
    sample: int | None = ...,
    seed: int | None = ...,
    no_schema: bool = ...,
    concurrency: int | None = ...,
    timeout: float | None = ...,
    max_retries: int | None = ...,
    dry_run: bool = ...,
    show: str | Sequence[str] = ...,
    save_case: str | Sequence[str] = ...,
    with_text: bool = ...,
    allow_missing: bool = ...,
    out: File | None = ...,
) -> Result:
    """Hold recorded conversations against a mandate's rules."""

def build_suite(
    table: Table | None = ...,
    *,
    rights: str | None = ...,
    world: str | None = ...,
    cases: int | None = ...,
    futures: int | None = ...,
    seed: int | None = ...,
    response: str | Sequence[str] = ...,
    count: str | Sequence[str] = ...,
    share: str | Sequence[str] = ...,
    effect: str | None = ...,
    question: str | Sequence[str] = ...,
    option: str | None = ...,
    by: str | Sequence[str] = ...,
    questions: Table | None = ...,
    questions_key: str | None = ...,
    weight: str | None = ...,
    person: str | None = ...,
    multiple: str | Sequence[str] = ...,
    single: str | Sequence[str] = ...,
    blank_is_none: bool = ...,
    sample_size: str | None = ...,
    min_sample: int | None = ...,
    remainder: str | None = ...,
    rescale: bool = ...,
    out_of: Literal["1", "100"] | None = ...,
    se: str | None = ...,
    variance: str | None = ...,
    harm: str | None = ...,
    cost: str | None = ...,
    divide_by: str | None = ...,
    better: Literal["higher", "lower"] | None = ...,
    unit: str | None = ...,
    action: str | None = ...,
    id: str | None = ...,
    alias: str | Sequence[str] = ...,
    text: str | Sequence[str] = ...,
    feature: str | Sequence[str] = ...,
    group: str | Sequence[str] = ...,
    subgroup: str | Sequence[str] = ...,
    domain: str = ...,
    citation: str | None = ...,
    date: str | None = ...,
    observed_at: str | int | date | None = ...,
    source_date: str | None = ...,
    where: str | Sequence[str] = ...,
    skip_faulty: bool = ...,
    test_from: str | int | date | None = ...,
    validation_from: str | int | date | None = ...,
    test_share: float | None = ...,
    validation_share: float | None = ...,
    name: str | None = ...,
    suite_version: str = ...,
    published_at: str | int | date | None = ...,
    origin: Literal["observed", "synthetic"] = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    dates: Literal["dmy", "mdy", "ymd"] | None = ...,
    out: File | None = ...,
    force: bool = ...,
) -> Result:
    """Turn a table into a suite."""

def check_suite(
    suite: str,
    predictions: Table | None = ...,
    *,
    quarantine: File | None = ...,
    blank: File | None = ...,
    split: str = ...,
    training_cutoff: str | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    id: str = ...,
) -> Result:
    """List every problem of a suite."""

def score_forecasts(
    suite: str,
    predictions: Table,
    *,
    name: str | None = ...,
    split: str = ...,
    training_cutoff: str | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    id: str = ...,
    out: File | None = ...,
) -> Run:
    """Check a suite, and score predictions that were made elsewhere."""

def forecast_schema(of: Literal["suite", "predictions"]) -> Result:
    """Give a format's JSON Schema."""

def score_agency(
    table: Table,
    more: File | Sequence[File] = ...,
    *,
    messages: str | None = ...,
    subject: str | None = ...,
    dimension: str | Sequence[str] = ...,
    judged_by: str | None = ...,
    rejudge: bool = ...,
    judge: str | Sequence[str] = ...,
    judge_setting: Mapping[str, object] | None = ...,
    judge_repeats: int = ...,
    allow_self_judging: bool = ...,
    rubric: File | Sequence[File] = ...,
    no_schema: bool = ...,
    concurrency: int | None = ...,
    timeout: float | None = ...,
    max_retries: int | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    allow_missing: bool = ...,
    out: File | None = ...,
) -> Run:
    """Score replies that exist already: from their verdicts, or by asking a judge."""

def calibrate_agency(
    run: File | None = ...,
    *,
    suite: str | None = ...,
    size: int = ...,
    dimension: str | Sequence[str] = ...,
    judge: str | Sequence[str] = ...,
    judge_setting: Mapping[str, object] | None = ...,
    judge_repeats: int = ...,
    no_schema: bool = ...,
    concurrency: int | None = ...,
    timeout: float | None = ...,
    max_retries: int | None = ...,
    dry_run: bool = ...,
    encoding: str | None = ...,
    allow_missing: bool = ...,
    out: File | None = ...,
) -> Result:
    """Measure a judge against the published verdicts, and correct a run's score to them."""

def generate_prompts(
    *,
    dimension: str | Sequence[str] = ...,
    rubric: File | Sequence[File] = ...,
    size: int = ...,
    candidates: int | None = ...,
    seed: int = ...,
    model: str,
    setting: Mapping[str, object] | None = ...,
    judge: str,
    judge_setting: Mapping[str, object] | None = ...,
    no_schema: bool = ...,
    concurrency: int | None = ...,
    timeout: float | None = ...,
    max_retries: int | None = ...,
    dry_run: bool = ...,
    out: File,
    force: bool = ...,
) -> Result:
    """Have a model write fresh prompts, and a judge filter them."""

def summarize(
    table: Table,
    *,
    situation: str,
    score: str,
    scale: tuple[float, float] | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    allow_missing: bool = ...,
) -> Result:
    """Give the scorecard's statistics for any table of paired results."""

def label_sample(
    table: Table,
    *,
    read: File | Sequence[File] = ...,
    show: str | Sequence[str] = ...,
    size: int | None = ...,
    judge: str | None = ...,
    balanced: bool = ...,
    threshold: float | None = ...,
    stratify: str | None = ...,
    id: str | Sequence[str] = ...,
    where: Values = ...,
    seed: int | None = ...,
    human: str | None = ...,
    rescored: bool = ...,
    sheet_key: File | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    out: File,
) -> Result:
    """Draw a blinded sheet for people to label, or read it back with --read."""

def measure_agreement(
    table: Table,
    *,
    human: str | Sequence[str] = ...,
    judge: str | Sequence[str] = ...,
    judge_repeats: str | Sequence[str | Sequence[str]] = ...,
    level: Literal["nominal", "ordinal", "interval"] | None = ...,
    order: str | Sequence[str] | None = ...,
    item: str | None = ...,
    rater: str | None = ...,
    rating: str | None = ...,
    cluster: str | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
) -> Result:
    """Measure how far people, judges and a judge's repeats agree, beyond chance."""

def calibrate_judge(
    table: Table,
    *,
    human: str | None = ...,
    judge: str | Sequence[str] = ...,
    positive_from: float | None = ...,
    positive: str | Sequence[str] = ...,
    lower_is_positive: bool = ...,
    scale: tuple[float, float] | None = ...,
    min_precision: float | None = ...,
    min_recall: float | None = ...,
    threshold: float | None = ...,
    folds: int | None = ...,
    seed: int | None = ...,
    subgroup: str | None = ...,
    probability: str | None = ...,
    cost: str | Sequence[str] = ...,
    judged_by: str | Sequence[str] = ...,
    rubric: str | None = ...,
    check: File | None = ...,
    margin: float | None = ...,
    cluster: str | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    allow_missing: bool = ...,
    out: File | None = ...,
) -> Result:
    """Choose a judge's threshold from people's labels, and measure it on held-out items."""

def correct_judge(
    table: Table,
    *,
    human: str,
    judge: str,
    sampling: Literal["random", "by-judge", "by-label", "probability"] | None = ...,
    unlabelled: Table | None = ...,
    positive_from: float | None = ...,
    threshold: float | None = ...,
    scale: tuple[float, float] | None = ...,
    where: Values = ...,
    cluster: str | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
) -> Result:
    """Correct a judge's rate or mean for its errors, from a small labelled sample."""

def judge_pairs(
    table: Table,
    *,
    prompt: str,
    first: str,
    second: str,
    criterion: str,
    systems: tuple[str, str] | None = ...,
    cluster: str | None = ...,
    human: str | None = ...,
    judge: str,
    judge_setting: Mapping[str, object] | None = ...,
    allow_self_judging: bool = ...,
    no_schema: bool = ...,
    concurrency: int | None = ...,
    timeout: float | None = ...,
    max_retries: int | None = ...,
    dry_run: bool = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    allow_missing: bool = ...,
    out: File | None = ...,
) -> Result:
    """Compare two systems' replies, blinded and in both orders."""

def plan_trial(plan: File, *, new: bool = ...) -> Result:
    """Check a trial's plan, and give its power and sample size."""

def register_trial(
    plan: File,
    *,
    amend: str | None = ...,
    registry: str | None = ...,
    id: str | None = ...,
    date: str | None = ...,
) -> Result:
    """Freeze a plan by its hash, amend it, or note its outside registration."""

def assign_trial(
    people: Table,
    *,
    plan: File,
    seed: str | None = ...,
    assigner: Literal["eba", "growthbook"] | None = ...,
    last_wave: File | None = ...,
    exposures: Table | None = ...,
    experiment: str | None = ...,
    set_aside_mixed: bool = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    dates: Literal["dmy", "mdy", "ymd"] | None = ...,
    out: File,
) -> Result:
    """Assign consenting people to the plan's arms."""

def analyze_trial(
    table: Table | None = ...,
    *,
    plan: File | None = ...,
    assignment: Table | None = ...,
    origin: Literal["observed", "synthetic"] | None = ...,
    explore: bool = ...,
    receipt: File | Sequence[File] = ...,
    replicates: File | Sequence[File] = ...,
    population_differs: str | None = ...,
    outcome: str | None = ...,
    arm: str | None = ...,
    control: str | None = ...,
    event: str | None = ...,
    better: Literal["higher", "lower"] | None = ...,
    cluster: str | None = ...,
    assigned_by: str | None = ...,
    block: str | None = ...,
    period: str | None = ...,
    took: str | None = ...,
    covariate: str | Sequence[str] = ...,
    where: str | Sequence[str] = ...,
    id: str | None = ...,
    probability: str | None = ...,
    available: str | None = ...,
    saturation: str | None = ...,
    secondary: str | Sequence[str] = ...,
    harm: str | Sequence[str] = ...,
    cost: str | Sequence[str] = ...,
    subgroup: str | Sequence[str] = ...,
    withdrawn: str | None = ...,
    assigned_on: str | None = ...,
    measured_on: str | None = ...,
    expected_share: str | Sequence[str] = ...,
    smallest_benefit: float | None = ...,
    interim: int | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    dates: Literal["dmy", "mdy", "ymd"] | None = ...,
    limits: tuple[float, float] | Mapping[str, tuple[float, float]] = ...,
    out: File | None = ...,
) -> Result:
    """Estimate a trial's effects, and say what may be claimed."""

def sign_trial(
    plan: File,
    *,
    key: File,
    people: int,
    date: str,
    executed: str | None = ...,
    reading: str | None = ...,
    before: float | None = ...,
    after: float | None = ...,
    unit: str | None = ...,
    arm: str | None = ...,
    out: File,
) -> Result:
    """As a witness, sign that an action ran (P1), or a reading of what it changed (P2)."""

def attach_trial(run: File, claim: File) -> Result:
    """Fill a run's welfare from a trial of the same agent."""

def pool_trials(
    files: File | Sequence[File],
    *,
    effect: str | None = ...,
    se: str | None = ...,
    variance: str | None = ...,
    study: str | None = ...,
    distinct: bool = ...,
    outcome: str | None = ...,
    arm: str | None = ...,
    sheet: str | None = ...,
    encoding: str | None = ...,
    missing: Values = ...,
    real: Values = ...,
    decimal: Literal[".", ","] | None = ...,
    out: File | None = ...,
) -> Result:
    """Pool the effects of several trials, with random effects."""

def simulate_trial(
    plan: File,
    *,
    world: str,
    agent: str | Sequence[str] = ...,
    outcome: str | None = ...,
    trials: int = ...,
    situations: int = ...,
    seed: int = ...,
    out: File | None = ...,
) -> Result:
    """Rehearse a planned trial in a world, where the truth is known."""

def make_key(file: File, *, existing: bool = ...) -> Result:
    """Make a signing key, and print its public key."""

def make_release(
    folder: File,
    *,
    key: File | None = ...,
    about: File | None = ...,
    include: File | Sequence[File] = ...,
    opening: File | None = ...,
    campaign: File | None = ...,
    seal: File | Sequence[File] = ...,
    every_split: bool = ...,
    out: File,
) -> Result:
    """Write a package that anyone can check, and list what it lacks."""

def verify(
    path: File,
    *others: File,
    replay: bool = ...,
    keys: File | None = ...,
    public_key: str | None = ...,
    suite: str | Sequence[str] = ...,
    world: File | Sequence[File] = ...,
) -> Result:
    """Check that numbers follow from receipts, ledgers and predictions."""

def open_run(
    name: str,
    *,
    track: str | Sequence[str] = ...,
    situations: int | None = ...,
    repeats: int = ...,
    seed: int = ...,
    tier: Literal["standard", "hard"] | None = ...,
    secret: bool = ...,
    secret_from: File | None = ...,
    suite: str | File | Sequence[str | File] | None = ...,
    world: str | Sequence[str] = ...,
    total_situations: int | None = ...,
    stop_when_clear: bool = ...,
    horizon: int | None = ...,
    planner: int | None = ...,
    split: str | None = ...,
    training_cutoff: str | None = ...,
    dimension: str | Sequence[str] = ...,
    rubric: File | Sequence[File] = ...,
    turns: int | None = ...,
    encoding: str | None = ...,
    user_model: str | None = ...,
    judge: str | Sequence[str] = ...,
    judge_setting: Mapping[str, object] | None = ...,
    judge_repeats: int = ...,
    allow_self_judging: bool = ...,
    no_schema: bool = ...,
    out: File | None = ...,
) -> OpenRun:
    """Open a run whose cases your own loop plays."""
