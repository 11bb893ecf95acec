"""What a run would still cost, in calls, tokens and dollars. It calls nobody."""

from collections.abc import Sequence
from pathlib import Path

from eba.agents.contract import Agent
from eba.agents.prices import Price, Prices, in_dollars, no_price, on_prices
from eba.core.estimate import NotMeasured
from eba.core.model import Model, Omitted
from eba.core.text import counted
from eba.judges.cost import Cost, DryRun, Tokens, estimated_tokens
from eba.judges.questions import cached_answers, unanswered
from eba.runs.extension import check_same_plan, extend, extension_of, stages
from eba.runs.folder import RunFolder
from eba.runs.judging import planned_judges
from eba.runs.needs import Need, Progress, most_calls, needs_of
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.reuse import earlier_answers, folder_for, smaller_run
from eba.runs.spending import Budget, prices_of, stored_prices
from eba.runs.store import read_only
from eba.runs.track import SUBJECT, load_track
from eba.runs.user_model import user_model_of

UNSEEN = NotMeasured("EBA cannot know what a Python agent spends")


class JudgeCalls(Model):
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | NotMeasured


class PlannedCalls(Model):
    plan: Plan
    folder: str
    cases: int
    calls: int
    most_calls: int
    calls_already_stored: int
    tokens: Tokens | NotMeasured
    dollars: float | NotMeasured
    """For the subject, the judges and the user model together."""
    prices: dict[str, Price]
    judges: Omitted[JudgeCalls] = None
    user_model: Omitted[JudgeCalls] = None


def estimate_cost(plan: Plan, agent: Agent, out: Path | None, budget: Budget) -> DryRun:
    folder = folder_for(plan, agent, out, may_call=False)
    plan, progress, kept = _so_far(plan, agent, folder, shares_calls=not out)
    prices, needs = prices_of(plan, {**kept, **budget.prices}), needs_of(plan, progress)
    of = {role: [n for n in needs if n.role == role] for role in ("subject", "user", "judge")}
    subject, cases = _summed(of["subject"], prices), len(planned_cases(plan))
    is_model = plan.subject.form == "model"
    if not is_model:
        subject = subject.model_copy(update={"dollars": 0.0 if agent.is_free else UNSEEN})
    playing = Cost(
        work=counted(cases, "case"),
        model=plan.subject.name,
        calls=subject.calls,
        most_calls=most_calls(plan, progress),
        stored=sum(progress.answers.values()),
        tokens=_tokens(of["subject"]) if is_model else UNSEEN,
        dollars=subject.dollars if is_model else None,
        typical=next((need.typical for need in of["subject"] if need.typical), Cost.typical),
    )
    costs, judges, of_user = [playing], None, None
    if user := user_model_of(plan):
        of_user = _summed(of["user"], prices)
        costs.append(_cost("Playing the user", user.name, of["user"], prices, 0))
    if plan.judging:
        judges, names = _summed(of["judge"], prices), " and ".join(planned_judges(plan))
        costs.append(_cost("Judging", names, of["judge"], prices, sum(progress.verdicts.values())))
    parts = [each for each in (subject, of_user, judges) if each]
    result = PlannedCalls(
        plan=plan,
        folder=str(folder.path),
        cases=cases,
        calls=playing.calls,
        most_calls=playing.most_calls or 0,
        calls_already_stored=playing.stored,
        tokens=playing.tokens,
        dollars=_total([each.dollars for each in parts]),
        prices=prices,
        judges=judges,
        user_model=of_user,
    )
    known = result.dollars if isinstance(result.dollars, float) else None
    notes = [f"In all: about {in_dollars(known)}."] if known and len(parts) > 1 else []
    if not budget.cap.allows(sum(each.calls + each.stored for each in costs), known or 0):
        notes.append(
            f"That is more than {budget.cap} allows, so the run would stop early, with exit 3."
        )
    return DryRun(costs, folder.path, result, notes=notes + [on_prices(prices)] * bool(prices))


def _so_far(
    plan: Plan, agent: Agent, folder: RunFolder, *, shares_calls: bool
) -> tuple[Plan, Progress, Prices]:
    """The plan as its run would go on, with what that run has and the prices that it keeps."""
    progress, prices = Progress(), {}
    begun = (shares_calls and smaller_run(plan, agent, folder, may_call=False)) or folder
    if begun.store.exists():
        with read_only(begun.store) as store:
            plan, prices = stages(store.continued(plan), store)[-1], stored_prices(store)
            extension = extension_of(plan, store)
            check_same_plan(plan, store, extension)
            if extension:
                extend(plan, extension, store)
            finished = store.finished(SUBJECT)
            progress = Progress(store.answer_counts(), set(finished), finished)
            for name in plan.judging:
                asked = list(load_track(name, plan).judgements(plan, store))
                progress.verdicts[name] = cached_answers(asked, store.cache).from_cache
                progress.unanswered[name] = unanswered(asked, store.cache)
    elsewhere = earlier_answers(plan, agent, folder, set(progress.answers), may_call=False)
    for each in elsewhere if shares_calls else ():
        progress.answers[each.ref.id] = len(each.answers)
        progress.finished |= {each.ref.id} if each.case.done else set()
    return plan, progress, prices


def _tokens(needs: Sequence[Need]) -> Tokens:
    return estimated_tokens(sum(n.characters_in for n in needs), sum(n.tokens_out for n in needs))


def _summed(needs: Sequence[Need], prices: Prices) -> JudgeCalls:
    dollars = [
        prices[n.model].of(n.tokens_in, n.tokens_out) if n.model in prices else no_price(n.model)
        for n in needs
    ]
    return JudgeCalls(
        calls=round(sum(need.calls for need in needs)),
        input_tokens=_tokens(needs).input,
        output_tokens=_tokens(needs).output,
        dollars=_total(dollars),
    )


def _total(parts: Sequence[float | NotMeasured]) -> float | NotMeasured:
    known = round(sum((each for each in parts if isinstance(each, float)), 0.0), 6)
    return next((each for each in parts if isinstance(each, NotMeasured)), known)


def _cost(work: str, model: str, needs: Sequence[Need], prices: Prices, stored: int) -> Cost:
    summed = _summed(needs, prices)
    return Cost(
        work=work,
        model=model,
        calls=summed.calls,
        stored=stored,
        tokens=_tokens(needs),
        dollars=summed.dollars,
        is_guess=any(need.typical for need in needs),
    )
