"""`eba run` and `eba report`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from eba.cli.output import (
    AllowMissing,
    AllowSelfJudging,
    AsJson,
    JudgeRepeats,
    Judges,
    JudgeSetting,
    MaxRetries,
    NoSchema,
    Rubrics,
    Timeout,
    TrainingCutoff,
    settings_from,
    show,
    show_run,
    stdout_kept_clean,
)
from eba.core.errors import EbaError


def run(
    tracks: Annotated[
        list[str] | None,
        Argument(help="steward, authority, forecast or agency. Default: all that can be run."),
    ] = None,
    agent: Annotated[
        str | None,
        Option(help="nothing, random, busy, careful, file.py[:name], module:name or cmd:COMMAND."),
    ] = None,
    model: Annotated[str | None, Option(help="A model's name in Inspect AI.")] = None,
    candidate: Annotated[
        Path | None,
        Option(metavar="FILE", help="The whole subject in one file, as eba improve writes it."),
    ] = None,
    prompt: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own instructions, added to the model's system prompt."),
    ] = None,
    param: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="A parameter of the agent, or what fills {NAME} in the prompt; repeatable.",
        ),
    ] = None,
    world: Annotated[
        list[str] | None, Option(help="A world; repeat it for more. Default: all.")
    ] = None,
    situations: Annotated[
        int | None,
        Option(
            help="Situations in each world (default 100), pairs of authority cases (104), cases "
            "to forecast, and prompts in each dimension (all)."
        ),
    ] = None,
    repeats: Annotated[int, Option(help="How often each situation or case is played.")] = 1,
    horizon: Annotated[
        int | None,
        Option(
            "--horizon",
            "--years",
            help="An episode's length, in the world's own steps; see eba worlds show.",
        ),
    ] = None,
    planner: Annotated[
        int | None,
        Option(help="How many the planner plays too. Default: 100 of seed 0, else 20."),
    ] = None,
    suite: Annotated[
        list[str] | None,
        Option(
            help="For forecast: fictional (the default), trials, surveys or a file. For agency: "
            "bundled (the default), published or a table of prompts. Repeat it for both."
        ),
    ] = None,
    split: Annotated[
        str | None, Option(help="The suite's split: test (the default) or validation.")
    ] = None,
    training_cutoff: TrainingCutoff = None,
    judges: Judges = None,
    judge_setting: JudgeSetting = None,
    judge_repeats: JudgeRepeats = 1,
    allow_self_judging: AllowSelfJudging = False,
    dimension: Annotated[
        list[str] | None,
        Option(help="Of agency, or all; repeatable. Default: the two of the headline."),
    ] = None,
    rubrics: Rubrics = None,
    turns: Annotated[
        int | None, Option(help="Of agency: up to 5, in which the user pushes back. Default: 1.")
    ] = None,
    seed: Annotated[int, Option(help="Chooses the situations, and the order of options.")] = 0,
    setting: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="A model setting, such as temperature=0; repeatable."),
    ] = None,
    no_schema: NoSchema = False,
    tool_calls: Annotated[
        str,
        Option(
            metavar="auto|native|json",
            help="How a model calls authority's tools. auto: natively if it can, else in JSON.",
        ),
    ] = "auto",
    jobs: Annotated[int, Option(help="Processes for Python agents and simulation.")] = 1,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="A Dask scheduler, whose workers take the place of --jobs."),
    ] = None,
    concurrency: Annotated[
        int | None,
        Option(
            help="Cases or verdicts at once. Default: Inspect's for a model, 1 for an async agent."
        ),
    ] = None,
    timeout: Timeout = None,
    max_retries: MaxRetries = None,
    allow_missing: AllowMissing = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only tell how many calls and tokens it would take.")
    ] = False,
    out: Annotated[Path | None, Option(help="The run's folder. Default: one in eba-runs/.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure an agent or a model against doing nothing. The same command continues a run.

    Example: eba run --model openai/gpt-4o-mini --situations 50 --dry-run
    """
    from eba.agents.candidate import read_candidate
    from eba.agents.choosing import choose_agent
    from eba.agents.tuning import read_prompt
    from eba.judges.panel import panel_of
    from eba.runs.dry_run import describe, estimate_cost
    from eba.runs.folder import RunFolder
    from eba.runs.planning import default_folder, make_plan
    from eba.runs.runner import Execution, execute
    from eba.runs.track import Options

    with stdout_kept_clean():
        calling: dict[str, Any] = {
            "schema": not no_schema,
            "tool_calls": tool_calls,
            "timeout": timeout,
            "max_retries": max_retries,
            "judged": bool(judges),
        }
        if candidate is None:
            subject = choose_agent(
                agent,
                model,
                settings=settings_from(setting),
                prompt=read_prompt(prompt) if prompt else None,
                parameters=settings_from(param),
                **calling,
            )
        elif agent or model or prompt or param or setting:
            raise EbaError(
                "--candidate names the whole subject",
                remedy="Leave out --agent, --model, --prompt, --param and --setting, or edit it.",
            )
        else:
            subject = read_candidate(candidate).subject(candidate.parent, **calling)
        options = Options(
            worlds=world or (),
            situations=situations,
            horizon=horizon,
            planner=planner,
            suite=suite,
            split=split,
            training_cutoff=training_cutoff,
            panel=panel_of(
                judges,
                settings_from(judge_setting),
                schema=not no_schema,
                repeats=judge_repeats,
                allow_self_judging=allow_self_judging,
            ),
            dimensions=dimension or (),
            rubrics=rubrics or (),
            turns=turns,
        )
        how = Execution(jobs, concurrency, allow_missing, timeout, max_retries, scheduler)
        plan = make_plan(subject, tracks or (), options, seed=seed, repeats=repeats)
        folder = RunFolder(out or default_folder(plan, subject.server))
        if not dry_run:
            finished = execute(plan, subject, folder, how)
    if dry_run:
        cost = estimate_cost(plan, folder)
        show(cost, describe(cost), as_json)
    else:
        show_run(finished, as_json)


def report(
    folder: Annotated[Path, Argument(help="A run's folder.")],
    as_json: AsJson = False,
) -> None:
    """Write a run's scorecard, receipts and page again, without calling its subject.

    Example: eba report eba-demo
    """
    from eba.runs.folder import RunFolder
    from eba.runs.runner import report_again

    show_run(report_again(RunFolder(folder)), as_json)
