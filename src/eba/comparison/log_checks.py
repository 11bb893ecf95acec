"""What two Inspect logs must share to be compared, and what is said where they differ otherwise."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from eba.comparison.log_reading import StoredLog
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import clipped, counted
from eba.files.decoding import quoted

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog

GRADER = "grader"
"""The role whose model Inspect's model-graded scorers ask."""


def require_same_task(before: "EvalLog", after: "EvalLog") -> None:
    first, second = before.eval, after.eval
    # A task has its package's name in front only if it is run from the installed package.
    if first.task.rpartition("/")[2] != second.task.rpartition("/")[2]:
        cause = f"the logs are of different tasks: {quoted(first.task)} and {quoted(second.task)}"
        raise EbaError(cause, remedy="Run one task twice, with another model or solver.")
    if str(first.task_version) != str(second.task_version):
        versions = f"{first.task_version} and {second.task_version}"
        cause = f"the logs are of different versions of {quoted(first.task)}: {versions}"
        raise EbaError(cause, remedy="Run both with one version.")


def require_same_samples(before: StoredLog, after: StoredLog) -> None:
    if before.ids.keys().isdisjoint(after.ids):
        first, second = (quoted(next(iter(each.ids))) for each in (before, after))
        cause = f"the logs share no sample id: before begins with {first}, and after with {second}"
        raise EbaError(cause, remedy="Run both on the same samples.")
    earlier, later = before.first_attempts, after.first_attempts
    for place, what in enumerate(("input or choices", "target")):
        shared = (id for id in after.ids if id in earlier and id in later)
        if ids := [id for id in shared if earlier[id].question[place] != later[id].question[place]]:
            raise EbaError(
                f"the logs differ in the {what} of {counted(len(ids), 'sample')} with the same id, "
                f"such as {quoted(ids[0])}",
                remedy="Run both on one dataset. If it is shuffled, give its samples ids or fix "
                "the seed. To compare prompts, change them in the solver.",
            )


def require_same_scorers(before: "EvalLog", after: "EvalLog", scorers: Sequence[str]) -> None:
    """A change in the grading must not pass for a change in the model."""
    remedy = "Score one log again as the other was, with inspect score"
    first, second = (scorer_options(each) for each in (before, after))
    for name in scorers:
        was, now = first.get(name, {}), second.get(name, {})
        if keys := [key for key in was | now if was.get(key) != now.get(key)]:
            said = (clipped(repr(each.get(keys[0])), 40) for each in (was, now))
            cause = "the scorer {} has {} {} before and {} after".format(
                quoted(name), keys[0], *said
            )
            raise EbaError(cause, remedy=f"{remedy}, or choose others with {flag('score')}.")
    if (was_graded := _grader(before)) != (is_graded := _grader(after)):
        cause = (
            f"the {GRADER} is {was_graded or 'not set'} before and {is_graded or 'not set'} after"
        )
        raise EbaError(cause, remedy=f"{remedy}.")


def scorer_options(log: "EvalLog") -> dict[str, dict[str, object]]:
    """By the name of its scores. Inspect numbers a scorer's second use, as in match1."""
    found: dict[str, dict[str, object]] = {}
    for each in log.eval.scorers or ():
        base = each.score_name or each.name.rpartition("/")[2]
        name = next(
            n for n in (f"{base}{k or ''}" for k in range(len(found) + 1)) if n not in found
        )
        found[name] = each.options or {}
    return found


def _grader(log: "EvalLog") -> str | None:
    role = (log.eval.model_roles or {}).get(GRADER, [])
    return ", ".join(each.model for each in (role if isinstance(role, list) else [role])) or None


def caveats(before: "EvalLog", after: "EvalLog", scorers: Sequence[str]) -> Iterator[str]:
    first, second = before.eval, after.eval
    options = scorer_options(after)
    own = [
        n for n in scorers if n.startswith("model_graded") and not options.get(n, {}).get("model")
    ]
    if own and not _grader(after) and first.model != second.model:
        yield (
            f"Each model graded itself in {', '.join(own)}, so a change there may be one in the "
            f"grading. Run both with one --model-role {GRADER}=MODEL."
        )
    was, now = first.task_args, second.task_args
    if keys := [key for key in was | now if was.get(key) != now.get(key)]:
        yield f"The task's arguments differ: {', '.join(keys)}."
    reducers = {name for each in (first, second) for name in each.config.epochs_reducer or ()}
    if others := sorted(reducers - {"mean"}):
        yield f"Epochs are averaged here. The logs' own figures use {', '.join(others)}."
