"""How many calls, and about how many tokens, a run still needs. It calls nobody."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any

from eba.agents.built_in import BuiltIn
from eba.agents.capabilities import CHARACTERS_PER_TOKEN, Capability, Prompt, Step
from eba.agents.contract import Agent, Answer, Player
from eba.agents.identity import instructed
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.core.loops import run_without_loop
from eba.core.model import Model, Omitted
from eba.core.text import counted
from eba.judges.cost import Cost, DryRun, Tokens, estimated_tokens
from eba.judges.judge import Question
from eba.judges.questions import cached_answers, unanswered
from eba.runs.extension import check_same_plan, extend, extension_of
from eba.runs.judging import planned_judges
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import open_case, play, seat_for
from eba.runs.reuse import earlier_answers, folder_for, smaller_run
from eba.runs.store import Store, read_only
from eba.runs.track import SUBJECT, CaseRef, LooseRecords, Record, load_track
from eba.runs.user_model import (
    TYPICAL_TURN_TOKENS,
    TYPICAL_TURNS,
    UserModel,
    user_model_of,
    user_prompt,
)

CASES_SAMPLED = 8
OPEN_ENDED_CASES_SAMPLED = 104
TYPICAL_VERDICT_TOKENS = 200
TYPICAL_RESULT_TOKENS = 100


class JudgeCalls(Model):
    calls: int
    input_tokens: int
    output_tokens: int


class PlannedCalls(Model):
    plan: Plan
    folder: str
    cases: int
    calls: int
    most_calls: int
    calls_already_stored: int
    tokens: Tokens | NotMeasured
    judges: Omitted[JudgeCalls] = None
    user_model: Omitted[JudgeCalls] = None


@dataclass(frozen=True)
class _Need:
    """What one track still takes."""

    calls: int
    most_calls: int
    characters_in: float
    tokens_out: float
    typical: str | None = None
    """What `calls` assumes, where no built-in agent shows how a case goes."""


@dataclass(frozen=True)
class _Asked:
    """By track, the questions about the stored answers."""

    answered: dict[str, int]
    waiting: dict[str, list[Question]]


def _asked(plan: Plan, store: Store) -> _Asked:
    own = {name: list(load_track(name, plan).judgements(plan, store)) for name in plan.judging}
    return _Asked(
        {name: cached_answers(each, store.cache).from_cache for name, each in own.items()},
        {name: unanswered(each, store.cache) for name, each in own.items()},
    )


def estimate_cost(plan: Plan, agent: Agent, out: Path | None) -> DryRun:
    folder = folder_for(plan, agent, out, may_call=False)
    stored: dict[str, int] = {}
    finished: set[str] = set()
    asked = _Asked({}, {})
    begun = (not out and smaller_run(plan, agent, folder, may_call=False)) or folder
    if begun.store.exists():
        with read_only(begun.store) as store:
            plan = store.continued(plan)
            check_same_plan(plan, store, extension := extension_of(plan, store))
            if extension:
                extend(plan, extension, store)
            stored, finished = store.answer_counts(), store.finished(SUBJECT)
            asked = _asked(plan, store)
    played, verdicts = set(finished), sum(asked.answered.values())
    for each in () if out else earlier_answers(plan, agent, folder, set(stored), may_call=False):
        stored[each.ref.id] = len(each.answers)
        finished |= {each.ref.id} if each.case.done else set()
    cases = planned_cases(plan)
    needs = [
        _need(plan, list(of_track), stored, finished)
        for _, of_track in groupby(cases, key=lambda case: case.track)
    ]
    tokens: Tokens | NotMeasured = NotMeasured("EBA cannot know what a Python agent spends")
    if plan.subject.form == "model":
        tokens = estimated_tokens(
            sum(need.characters_in for need in needs), sum(need.tokens_out for need in needs)
        )
    calls, most = sum(need.calls for need in needs), sum(need.most_calls for need in needs)
    playing = Cost(
        work=counted(len(cases), "case"),
        model=plan.subject.name,
        calls=calls,
        most_calls=most,
        stored=sum(stored.values()),
        tokens=tokens,
        typical=next((need.typical for need in needs if need.typical), Cost.typical),
    )
    costs, judges, of_user = [playing], None, None
    if user := user_model_of(plan):
        count, read = _user_needs(plan, [case for case in cases if case.id not in finished])
        costs.append(
            Cost(
                work="Playing the user",
                model=user.name,
                calls=count,
                stored=0,
                tokens=read,
                is_guess=True,
            )
        )
        of_user = JudgeCalls(calls=count, input_tokens=read.input, output_tokens=read.output)
    if plan.judging:
        count, read = _judges_need(plan, cases, played, asked)
        names = " and ".join(planned_judges(plan))
        costs.append(Cost(work="Judging", model=names, calls=count, stored=verdicts, tokens=read))
        judges = JudgeCalls(calls=count, input_tokens=read.input, output_tokens=read.output)
    result = PlannedCalls(
        plan=plan,
        folder=str(folder.path),
        cases=len(cases),
        calls=calls,
        most_calls=most,
        calls_already_stored=playing.stored,
        tokens=tokens,
        judges=judges,
        user_model=of_user,
    )
    return DryRun(costs, folder.path, result)


def _need(plan: Plan, cases: list[CaseRef], stored: dict[str, int], finished: set[str]) -> _Need:
    track = load_track(cases[0].track, plan)
    capability = instructed(track.capability, plan.subject)
    left = [case for case in cases if case.id not in finished]
    waiting = {case.id: stored.get(case.id, 0) for case in left}
    # Under auto, one request of a case may be made in both ways. Its first reply may be stored.
    spare = plan.subject.tool_calls == "auto"
    most = sum(
        max(1, track.most_answers(plan, case) - waiting[case.id])
        + (spare and (capability.must_call or not waiting[case.id]))
        for case in left
    )
    if "careful" not in capability.built_in_names and capability.most_answers:
        return _guessed_need(plan, left, waiting, most)
    if capability.most_answers is None:
        calls = most = sum(case.steps - waiting[case.id] for case in cases if case.id in waiting)
        sample = left[:: max(1, len(left) // CASES_SAMPLED)] * (plan.subject.form == "model")
        # A transcript grows, so only the steps that are left count.
        played = [_play_free(plan, case)[0][waiting[case.id] :] for case in sample]
    else:
        sample = [case for case in cases if case.id in waiting][:OPEN_ENDED_CASES_SAMPLED]
        # What is left of each: at least the one answer that ends it.
        whole = {case.id: _play_free(plan, case, "careful")[0] for case in sample}
        played = [each[waiting[case] :] or each[-1:] for case, each in whole.items()]
        calls = round(sum(map(len, played)) * len(waiting) / max(1, len(sample)))
    sizes = [prompt.characters for prompts in played for prompt in prompts]
    characters = calls * sum(sizes) / max(1, len(sizes))
    return _Need(calls, most, characters, calls * _reply_tokens(capability))


def _reply_tokens(capability: Capability) -> int:
    return capability.typical_reply_tokens + _notes_tokens(capability)


def _notes_tokens(capability: Capability) -> int:
    recall = capability.recall
    return recall.typical_notes_tokens if recall and capability.memory == "notes" else 0


def _guessed_need(plan: Plan, left: list[CaseRef], stored: dict[str, int], most: int) -> _Need:
    """From each case's first prompt, which grows by an answer and a result at each step."""
    if not left:
        return _Need(0, 0, 0, 0)
    capability = instructed(load_track(left[0].track, plan).capability, plan.subject)
    opened = [open_case(plan, case) for case in left[:: max(1, len(left) // CASES_SAMPLED)]]
    first = mean(capability.prompt(each.brief(), each.observe()).characters for each in opened)
    growth = (capability.typical_reply_tokens + TYPICAL_RESULT_TOKENS) * CHARACTERS_PER_TOKEN
    steps = [s for case in left for s in range(min(stored[case.id], case.steps - 1), case.steps)]
    return _Need(
        len(steps),
        most,
        sum(first + step * growth for step in steps),
        len(steps) * capability.typical_reply_tokens,
        f"That is a guess of {mean(case.steps for case in left):.0f} answers a case, with "
        f"{TYPICAL_RESULT_TOKENS} tokens in each tool's result.",
    )


def _user_needs(plan: Plan, cases: list[CaseRef]) -> tuple[int, Tokens]:
    opened: Iterator[Any] = (open_case(plan, case) for case in cases)
    sizes = [user_prompt(case).characters for case in opened if getattr(case, "has_user", False)]
    calls = TYPICAL_TURNS * len(sizes)
    replies = calls * TYPICAL_TURNS * TYPICAL_TURN_TOKENS * CHARACTERS_PER_TOKEN
    return calls, estimated_tokens(
        TYPICAL_TURNS * sum(sizes) + replies, calls * TYPICAL_TURN_TOKENS
    )


def _judges_need(
    plan: Plan, cases: list[CaseRef], played: set[str], asked: _Asked
) -> tuple[int, Tokens]:
    """The calls that remain, and their tokens. Each prompt will also hold a typical reply."""
    calls, characters = 0, 0.0
    for name in plan.judging:
        track, of_track = load_track(name, plan), [case for case in cases if case.track == name]
        if track.expected_judgements(plan, of_track[0]) is None:
            sample = of_track[:: max(1, len(of_track) // CASES_SAMPLED)]
            records = LooseRecords([_play_free(plan, case)[1].result for case in sample])
            questions = list(track.judgements(plan, records))
            count = len(questions) * len(of_track) // len(sample) - asked.answered.get(name, 0)
        else:
            left = (case for case in of_track if case.id not in played)
            expected = (q for case in left for q in track.expected_judgements(plan, case) or ())
            questions = [*asked.waiting.get(name, ()), *expected]
            count = len(questions)
        size = sum(each.prompt.characters for each in questions) / max(1, len(questions))
        calls += count
        characters += count * (size + track.capability.typical_reply_tokens * CHARACTERS_PER_TOKEN)
    return calls, estimated_tokens(characters, calls * TYPICAL_VERDICT_TOKENS)


def _play_free(plan: Plan, case: CaseRef, agent: str = "random") -> tuple[list[Prompt], Record]:
    """Play the case with a built-in agent, and collect the prompts that a model would be sent."""
    seat = seat_for(case, plan.seed)
    stand_in = BuiltIn(agent if agent in seat.capability.built_in_names else "nothing").seat(seat)
    capability, prompts = instructed(seat.capability, plan.subject), []
    past: list[Step] = []
    lengths = {"reply": capability.typical_reply_tokens, "notes": _notes_tokens(capability)}
    typical = {key: "." * round(count * CHARACTERS_PER_TOKEN) for key, count in lengths.items()}

    class Listener(Player):
        async def start(self, brief: Json) -> None:
            self.brief = brief
            await stand_in.start(brief)

        def remember(self, request: Json, answer: Json) -> None:
            past.append((request, answer | typical))

        async def answer(self, request: Json) -> Answer:
            prompts.append(capability.prompt_after(self.brief, request, past))
            return await stand_in.answer(request)

    class Silent(UserModel):
        async def answer(self, case: object) -> Answer:
            return Answer({"type": "user", "text": None})

    record = run_without_loop(play(open_case(plan, case), Listener(), user=Silent("")))
    return prompts, record
