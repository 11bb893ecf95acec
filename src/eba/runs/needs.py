"""How many calls, and about how many tokens, a plan still needs. It calls nobody."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import mean
from typing import Any, Literal

from eba.agents.capabilities import CHARACTERS_PER_TOKEN
from eba.agents.identity import instructed
from eba.judges.cost import Cost
from eba.judges.judge import Question
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import open_case
from eba.runs.prompt_sizes import (
    PromptSizes,
    measured_name,
    measured_sizes,
    play_free,
    prompt_size,
    reply_tokens,
)
from eba.runs.track import CaseRef, LooseRecords, load_track
from eba.runs.user_model import TYPICAL_TURN_TOKENS, TYPICAL_TURNS, user_model_of, user_prompt

CASES_SAMPLED = 8
OPEN_ENDED_CASES_SAMPLED = 104
QUICK_TO_PLAY = 400
"""In answers."""
TYPICAL_VERDICT_TOKENS = 200
TYPICAL_RESULT_TOKENS = 100


@dataclass(frozen=True)
class Need:
    """What one model still takes, for some of the cases."""

    role: Literal["subject", "judge", "user"]
    model: str
    calls: float
    characters_in: float
    tokens_out: float
    typical: str | None = None
    """What `calls` assumes, if it is not exact."""

    @property
    def tokens_in(self) -> float:
        return self.characters_in / CHARACTERS_PER_TOKEN


@dataclass
class Progress:
    """What is paid for already."""

    answers: dict[str, int] = field(default_factory=dict)
    finished: set[str] = field(default_factory=set)
    in_the_store: set[str] = field(default_factory=set)
    """Those of the `finished` cases whose questions to judges are counted below, by track."""
    verdicts: dict[str, int] = field(default_factory=dict)
    unanswered: dict[str, list[Question]] = field(default_factory=dict)


def needs_of(plan: Plan, progress: Progress | None = None) -> list[Need]:
    progress, cases = progress or Progress(), planned_cases(plan)
    left = [case for case in cases if case.id not in progress.finished]
    alike = defaultdict(list)
    for case in left:
        alike[case.track, measured_name(plan, case)].append(case)
    return [
        *(_of_subject(plan, own, name, progress.answers) for (_, name), own in alike.items()),
        *_of_user(plan, left),
        *(need for name in plan.judging for need in _of_judges(plan, name, cases, progress)),
    ]


def most_calls(plan: Plan, progress: Progress) -> int:
    """To the subject, should it take every turn that it may."""
    most = 0
    for case in (case for case in planned_cases(plan) if case.id not in progress.finished):
        track, stored = load_track(case.track, case), progress.answers.get(case.id, 0)
        most += max(1, track.most_answers(plan, case) - stored)
        # Under auto, one request of a case may be made in both ways. Its first reply may be stored.
        may_repeat = plan.subject.tool_calls == "auto" and bool(track.capability.most_answers)
        most += may_repeat and (track.capability.must_call or not stored)
    return most


def _of_subject(plan: Plan, cases: list[CaseRef], name: str | None, stored: dict[str, int]) -> Need:
    capability = instructed(load_track(cases[0].track, plan).capability, plan.subject)
    sizes = measured_sizes(name, plan.subject)
    lengths: Sequence[float] = [case.steps for case in cases]
    typical = None
    if capability.most_answers is None:
        if not sizes and plan.subject.form == "model":
            sizes = PromptSizes.of([play_free(plan, case)[0] for case in _spread(cases)])
    elif "careful" in capability.built_in_names:
        typical, played = Cost.typical, []
        if not sizes or sizes.answers * len(cases) <= QUICK_TO_PLAY:
            played = [play_free(plan, case)[0] for case in cases[:OPEN_ENDED_CASES_SAMPLED]]
            sizes = PromptSizes.of(played)
        lengths = [*map(len, played), *[sizes.answers] * (len(cases) - len(played))]
    else:
        # From each case's first prompt, which grows by an answer and a result at each step.
        opened = [open_case(plan, case) for case in _spread(cases)]
        first = mean(prompt_size(capability, plan.subject, c.brief(), c.observe()) for c in opened)
        growth = (capability.typical_reply_tokens + TYPICAL_RESULT_TOKENS) * CHARACTERS_PER_TOKEN
        sizes = PromptSizes(answers=mean(lengths), first=first, growth=growth)
        typical = (
            f"That is a guess of {sizes.answers:.0f} answers a case, with "
            f"{TYPICAL_RESULT_TOKENS} tokens in each tool's result."
        )
    # What is left of each case: at least the one answer that ends it.
    steps = [
        (min(stored.get(c.id, 0), end - 1), end) for c, end in zip(cases, lengths, strict=True)
    ]
    calls = sum(end - start for start, end in steps)
    characters = sum(sizes.total(*each) for each in steps) if sizes else 0
    tokens_out = calls * reply_tokens(capability)
    return Need("subject", plan.subject.name, calls, characters, tokens_out, typical)


def _spread(cases: list[CaseRef]) -> list[CaseRef]:
    return cases[:: max(1, len(cases) // CASES_SAMPLED)]


def _of_user(plan: Plan, cases: list[CaseRef]) -> Iterator[Need]:
    if not (user := user_model_of(plan)):
        return
    opened: Iterator[Any] = (open_case(plan, case) for case in cases)
    sizes = [user_prompt(case).characters for case in opened if getattr(case, "has_user", False)]
    calls = TYPICAL_TURNS * len(sizes)
    replies = calls * TYPICAL_TURNS * TYPICAL_TURN_TOKENS * CHARACTERS_PER_TOKEN
    characters, typical = TYPICAL_TURNS * sum(sizes) + replies, f"{TYPICAL_TURNS} turns a case"
    yield Need("user", user.name, calls, characters, calls * TYPICAL_TURN_TOKENS, typical)


def _of_judges(plan: Plan, name: str, cases: list[CaseRef], progress: Progress) -> Iterator[Need]:
    """Each prompt will also hold a typical reply."""
    track, own = load_track(name, plan), [case for case in cases if case.track == name]
    if track.expected_judgements(plan, own[0]) is None:
        sample = _spread(own)
        records = LooseRecords([play_free(plan, case)[1].result for case in sample])
        questions = list(track.judgements(plan, records))
        count = len(questions) * len(own) // len(sample) - progress.verdicts.get(name, 0)
    else:
        left = (case for case in own if case.id not in progress.in_the_store)
        expected = (q for case in left for q in track.expected_judgements(plan, case) or ())
        questions = [*progress.unanswered.get(name, ()), *expected]
        count = len(questions)
    size = sum(each.characters for each in questions) / max(1, len(questions))
    size += track.capability.typical_reply_tokens * CHARACTERS_PER_TOKEN
    for judge, asked in Counter(each.judge.name for each in questions).items():
        calls = count * asked / len(questions)
        yield Need("judge", judge, calls, calls * size, calls * TYPICAL_VERDICT_TOKENS)
