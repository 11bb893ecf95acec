"""What a run may take over from earlier ones: a folder to continue, and calls that are paid for.

No stale answer may be scored. Only default folders share their calls, so a new `--out` asks afresh.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from eba.agents.contract import Agent, Answer
from eba.agents.identity import Identity
from eba.agents.inputs import Digests
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.files.documents import read_json
from eba.judges.questions import unanswered
from eba.report.progress import Reporter
from eba.runs.execution import is_model
from eba.runs.extension import changed_data, extension_of, stages, what_changed
from eba.runs.faults import broken_parts
from eba.runs.folder import RunFolder
from eba.runs.judging import Judges, judge_servers, judgements_of
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import open_case
from eba.runs.preflight import needs_schema
from eba.runs.store import Store, read_only
from eba.runs.track import SUBJECT, Case, CaseRef, load_track, read_scores
from eba.runs.user_model import user_model_of

if TYPE_CHECKING:
    from eba.agents.model.agent import ModelAgent

RUNS = Path("eba-runs")
_UNSURE = "that run is over, and EBA cannot be sure that the agent is unchanged"


def default_folder(plan: Plan, server: str | None) -> Path:
    """Named for the plan and the servers, so that the same command finds it and no other does."""
    asked = plan.whatever_is_drawn().what_is_asked()
    known_by = [asked, server, *judge_servers(plan).values()]
    if user := user_model_of(plan):
        known_by.append(user.server)
    return RUNS / f"{short_name(plan)}-{digest(known_by)[:8]}"


def short_name(plan: Plan) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", plan.subject.name).strip("-")[-60:]


def folder_for(plan: Plan, agent: Agent, out: Path | None, *, may_call: bool = True) -> RunFolder:
    """Without `out`: the last folder of this plan, if its answers still hold, or else a new one."""
    if out:
        return named_folder(plan, out)
    last, new = _last_and_new(default_folder(plan, agent.server))
    if plan.judging and not is_model(agent):
        # A judge's server is part of a folder's name, but not of one that had no judge.
        unjudged = _last_and_new(default_folder(plan.model_copy(update={"judging": {}}), None))[0]
        for each in filter(None, (last, unjudged)):
            if _awaits_judge(each, plan) and not _changed(each, plan, agent, may_call):
                again = f"To play again, choose a new {flag('out')}."
                Reporter().say(f"The judge reads the replies stored in {each.path}. {again}")
                return each
    last = last or _begun_earlier(plan, agent.server)
    if last and not (why := _why_stale(last, plan, agent, may_call)):
        return last
    if last:
        Reporter().say(f"The answers in {last.path} are not used again: {why}.")
    return RunFolder(new)


def last_default_folder(plan: Plan, agent: Agent) -> RunFolder | None:
    return _last_and_new(default_folder(plan, agent.server))[0]


def named_folder(plan: Plan, out: Path) -> RunFolder:
    """Refuses to pass off a finished run as one of fresh situations."""
    folder = RunFolder(out)
    is_over = plan.just_drawn and folder.store.exists() and _is_finished(folder)
    if is_over and not _is_extended(folder, plan):
        raise EbaError(
            f"this folder holds a finished run, and {flag('secret')} asks for fresh situations",
            file=out,
            remedy=f"Choose another {flag('out')}. To keep that run's secret situations, give "
            f"{flag('secret_from', str(out))} instead.",
        )
    return folder


def smaller_run(
    plan: Plan, agent: Agent, folder: RunFolder, *, may_call: bool = True
) -> RunFolder | None:
    """For a new default folder: the newest run that this one extends, if its answers still hold."""
    # A second folder of the same plan is made only because earlier answers no longer hold.
    if folder.store.exists() or folder.path != default_folder(plan, agent.server):
        return None
    for earlier in default_folders(plan):
        with suppress(EbaError, OSError):
            if not (_is_made_alike(earlier, plan, agent) and _is_extended(earlier, plan)):
                continue
            if not (why := _why_stale(earlier, plan, agent, may_call)):
                return earlier
            anyway = f" To extend it, give {flag('out', str(earlier.path))}." * (why == _UNSURE)
            Reporter().say(f"The answers in {earlier.path} are not used again: {why}.{anyway}")
            break
    return None


def _is_made_alike(folder: RunFolder, plan: Plan, agent: Agent) -> bool:
    """With today's servers, judges, briefs and prompts."""
    with read_only(folder.store) as store:
        stored = store.plan()
    if not stored or stored.judging != plan.judging:
        return False
    name = default_folder(stored.model_copy(update={"just_drawn": plan.just_drawn}), agent.server)
    is_current = plan.continuing(stored).what_is_asked() == plan.what_is_asked()
    return is_current and bool(re.fullmatch(rf"{name.name}(-\d+)?", folder.path.name))


def _is_extended(folder: RunFolder, plan: Plan) -> bool:
    with read_only(folder.store) as store:
        return extension_of(stages(store.continued(plan), store)[-1], store) is not None


def default_folders(plan: Plan) -> list[RunFolder]:
    """Those of the plan's subject, newest first."""
    stores = RUNS.glob(f"{short_name(plan)}-*/{RunFolder(RUNS).store.name}")
    return [RunFolder(path.parent) for path in sorted(stores, key=lambda p: -p.stat().st_mtime)]


def _begun_earlier(plan: Plan, server: str | None) -> RunFolder | None:
    """An unfinished run of this command, whose folder is named for earlier briefs or prompts."""
    for path in sorted(RUNS.glob(f"{short_name(plan)}-*")):
        if (folder := RunFolder(path)).store.exists() and not _is_finished(folder):
            with suppress(EbaError, OSError), read_only(folder.store) as store:
                last = _last_and_new(default_folder(store.continued(plan), server))[0]
                if last and last.path == folder.path:
                    return folder
    return None


def _last_and_new(first: Path) -> tuple[RunFolder | None, Path]:
    last, new = None, first
    for number in count(2):
        if not new.exists():
            break
        last, new = RunFolder(new), first.with_name(f"{first.name}-{number}")
    return last, new


def _awaits_judge(folder: RunFolder, plan: Plan) -> bool:
    """A run is not over while the gate says that its replies are unread."""
    with suppress(EbaError, KeyError, TypeError):
        unread = read_json(folder.scorecard)["gate"]["claims"]
        return folder.store.exists() and not plan.judging.keys().isdisjoint(unread)
    return False


def _why_stale(folder: RunFolder, plan: Plan, agent: Agent, may_call: bool) -> str | None:
    if plan.just_drawn and _is_finished(folder):
        return f"that run is over, and {flag('secret')} asks for fresh situations"
    if (agent.is_free and not plan.code) or not folder.store.exists():
        return None
    if not (is_model(agent) or agent.is_free) and _is_finished(folder):
        return _UNSURE
    return _changed(folder, plan, agent, may_call)


def _changed(folder: RunFolder, plan: Plan, agent: Agent, may_call: bool) -> str | None:
    with read_only(folder.store) as store:
        if (why := changed_data(plan, store)) or agent.is_free:
            return why
        if is_model(agent):
            is_same = not may_call or is_same_model(plan, agent, store)
            return None if is_same else "another model now answers under this name"
        if agent.inputs and store.inputs() is None and store.answer_counts():
            return f"what the agent read was not recorded; {flag('out')} continues it all the same"
        return _changed_inputs(agent, store)


def _is_finished(folder: RunFolder) -> bool:
    if not folder.scorecard.exists():
        return False
    try:
        scorecard = read_json(folder.scorecard)
        stored = {name: scorecard[name] for name in scorecard["plan"]["tracks"]}
        return bool(scorecard["complete"] or broken_parts(read_scores(stored)))
    except (EbaError, KeyError, TypeError, ValueError):
        return True


def is_same_model(plan: Plan, agent: "ModelAgent", store: Store) -> bool:
    """Whether the same model still answers: an alias can move, and a server can be reloaded."""
    earlier = {usage.model for usage in store.usages()} - {None}
    if not earlier:
        return True
    first_cases = {case.track: case for case in planned_cases(plan)}.values()
    now = agent.answering_model(schema=any(needs_schema(plan, case) for case in first_cases))
    return now is None or now in earlier


def _changed_inputs(agent: Agent, store: Store) -> str | None:
    recorded = store.inputs()
    if not (agent.inputs and recorded is not None and store.answer_counts()):
        return None
    return what_changed("agent", agent.inputs.changed_since(recorded))


def hold_to_its_inputs(agent: Agent, store: Store) -> None:
    """Record what the agent has read so far, or refuse to mix two versions of it."""
    if why := _changed_inputs(agent, store):
        raise EbaError(
            f"this folder holds another run: {why}",
            file=store.path.parent,
            remedy=f"Put that back to continue the run, or choose another {flag('out')}.",
        )
    if agent.inputs and not store.answer_counts():
        store.set_inputs(agent.inputs.at_start)


@dataclass(frozen=True)
class Answered:
    ref: CaseRef
    answers: list[Answer]
    case: Case
    """With those answers submitted."""
    data_read: Digests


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
        if changed_data(plan, store):
            tracks = [name for name in tracks if name not in plan.code]
        if not (servers == {agent.server} and tracks):
            continue
        if may_call and not is_same_model(plan, agent, store):
            continue
        read = store.data_read()
        with suppress(EbaError):  # A world or a suite of that run may be gone.
            for old in (ref for name in tracks for ref in load_track(name, earlier).cases(earlier)):
                if (ref := waiting.get(old.id)) and (stored := store.answers_with_usage(old.id)):
                    case = open_case(plan, ref)
                    if answers := _reusable(stored, open_case(earlier, old), case):
                        del waiting[old.id]
                        yield Answered(ref, answers, case, read if ref.track in plan.code else {})


def take_earlier_answers(plan: Plan, agent: Agent, folder: RunFolder, store: Store) -> int:
    count, read = 0, Digests()
    for each in earlier_answers(plan, agent, folder, set(store.answer_counts())):
        with store.at_once():
            if each.data_read is not read:
                store.add_data_read(read := each.data_read)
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
    for other in (each for each in default_folders(plan) if each != folder):
        with suppress(EbaError, OSError), read_only(other.store) as store:
            if earlier := store.plan(with_materials=True):
                yield earlier, store


def _is_asked_alike(track: str, plan: Plan, earlier: Plan) -> bool:
    own = load_track(track, plan)
    capability = own.capability

    def subject(of: Plan) -> Identity:
        """With only the prompt, the memory and the way of calling tools that this track uses."""
        version = (of.subject.prompts or {}).get(capability.method)
        tool_calls = of.subject.tool_calls if capability.tool_prompt else None
        memory = of.subject.memory if capability.recall else None
        own = {"prompts": {capability.method: version}, "tool_calls": tool_calls, "memory": memory}
        return of.subject.model_copy(update=own)

    if track not in earlier.tracks or load_track(track, earlier) is not own:
        return False
    return subject(plan) == subject(earlier) and own.user_model(plan) == own.user_model(earlier)


def _reusable(stored: list[Answer], old: Case, new: Case) -> list[Answer]:
    """The leading answers whose brief and requests are unchanged. Both cases are given them.

    An answer may hold what its calls did. Its case then has an `identity`, of all that decides it.
    """
    reusable: list[Answer] = []
    before, now = ((case.brief(), getattr(case, "identity", None)) for case in (old, new))
    for answer in stored if before == now else ():
        if new.done or old.observe() != new.observe():
            break
        old.submit(answer.content)
        new.submit(answer.content)
        reusable.append(answer)
    # A model that calls tools goes on from its memory, which is kept for a last answer only.
    has_forgotten = any(each.usage.tool_calls for each in reusable) and not reusable[-1].memory
    return [] if has_forgotten and not new.done else reusable
