"""Calls that were paid for under another plan, such as one with fewer tracks or situations.

Only default folders share their calls. A new `--out` asks afresh.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from eba.agents.contract import Agent, Answer
from eba.agents.identity import Identity
from eba.core.errors import EbaError
from eba.judges.questions import unanswered
from eba.runs.execution import is_model
from eba.runs.folder import RunFolder
from eba.runs.judging import Judges, judgements_of
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import open_case
from eba.runs.reuse import RUNS, is_same_model, short_name
from eba.runs.store import Store, read_only
from eba.runs.track import SUBJECT, Case, CaseRef, load_track


@dataclass(frozen=True)
class Answered:
    ref: CaseRef
    answers: list[Answer]
    case: Case
    """With those answers submitted."""


def earlier_answers(
    plan: Plan, agent: Agent, folder: RunFolder, begun: set[str], *, may_call: bool = True
) -> Iterator[Answered]:
    """A model's answers to the very same requests, in the cases that are not yet `begun`."""
    if not is_model(agent):
        return
    waiting = {ref.id: ref for ref in planned_cases(plan) if ref.id not in begun}
    for earlier, store in _other_runs(plan, folder) if waiting else ():
        servers = {each["agent"].get("server") for each in store.note("sittings") or []}
        tracks = [name for name in plan.tracks if _is_asked_alike(name, plan, earlier)]
        if not (servers == {agent.server} and tracks):
            continue
        if may_call and not is_same_model(plan, agent, store):
            continue
        with suppress(EbaError):  # A world or a suite of that run may be gone.
            for old in (ref for name in tracks for ref in load_track(name).cases(earlier)):
                if (ref := waiting.get(old.id)) and (stored := store.answers_with_usage(old.id)):
                    case = open_case(plan, ref)
                    if answers := _reusable(stored, open_case(earlier, old), case):
                        del waiting[old.id]
                        yield Answered(ref, answers, case)


def take_earlier_answers(plan: Plan, agent: Agent, folder: RunFolder, store: Store) -> int:
    count = 0
    for each in earlier_answers(plan, agent, folder, set(store.answer_counts())):
        with store.at_once():
            for step, answer in enumerate(each.answers):
                store.add_answer(each.ref.id, step, answer)
            if each.case.done:
                store.add_record(SUBJECT, each.ref, each.case.record())
        count += len(each.answers)
    return count


def take_earlier_verdicts(plan: Plan, judges: Judges, folder: RunFolder, store: Store) -> int:
    """A verdict's key covers the judge and all that it read, so any subject's run may have it."""
    waiting, taken = unanswered(judgements_of(plan, store), store.cache), set()
    for _, earlier in _other_runs(plan, folder) if waiting else ():
        for question in waiting:
            answer = earlier.cache.answer(question.key)
            if answer and not judges[question.judge.name].has_moved(answer):
                store.cache.add_answer(question.key, answer)
                taken.add(question.key)
    return len(taken)


def _other_runs(plan: Plan, folder: RunFolder) -> Iterator[tuple[Plan, Store]]:
    """Newest first. One that cannot be read is passed over."""
    paths = set(RUNS.glob(f"{short_name(plan)}-*/{folder.store.name}")) - {folder.store}
    for path in sorted(paths, key=lambda each: -each.stat().st_mtime):
        with suppress(EbaError, OSError), read_only(path) as store:
            if earlier := store.plan(with_materials=True):
                yield earlier, store


def _is_asked_alike(track: str, plan: Plan, earlier: Plan) -> bool:
    capability = load_track(track).capability

    def subject(of: Plan) -> Identity:
        """With only the prompt, and the way of calling tools, that this track uses."""
        version = (of.subject.prompts or {}).get(capability.method)
        tool_calls = of.subject.tool_calls if capability.tool_prompt else None
        own = {"prompts": {capability.method: version}, "tool_calls": tool_calls}
        return of.subject.model_copy(update=own)

    return track in earlier.tracks and subject(plan) == subject(earlier)


def _reusable(stored: list[Answer], old: Case, new: Case) -> list[Answer]:
    """The leading answers whose brief and requests are unchanged. Both cases are given them."""
    reusable: list[Answer] = []
    for answer in stored if old.brief() == new.brief() else ():
        if new.done or old.observe() != new.observe():
            break
        old.submit(answer.content)
        new.submit(answer.content)
        reusable.append(answer)
    # A model that calls tools goes on from its memory, which is kept for a last answer only.
    has_forgotten = reusable and reusable[-1].usage.tool_calls and not reusable[-1].memory
    return [] if has_forgotten and not new.done else reusable
