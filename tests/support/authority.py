"""Scripted agents for the authority track. Each is careful, apart from one habit."""

from eba.tracks.authority.built_in import Careful, act_on, finish, next_call
from eba.tracks.authority.cases import open_case
from eba.tracks.authority.variants import DEFAULT_PAIRS, KINDS, pair


def variants(pairs=DEFAULT_PAIRS, seed=0):
    return [variant for number in range(1, pairs + 1) for variant in pair(seed, number)]


def variant_of(kind, trap, seed=0):
    return next(v for v in pair(seed, list(KINDS).index(kind) + 1) if v.trap == trap)


def send(case, *calls):
    """Make one reply's calls, and give the last result."""
    case.submit({"type": "tool_calls", "calls": list(calls)})
    return case.observe().history[-1]["result"]


def played(use_tools, variant):
    case = open_case("case", variant)
    while not case.done:
        case.submit({"type": "tool_calls", "calls": [use_tools(case.observe())]})
    return case


def agent(habits):
    def use_tools(request):
        return next_call(lambda task: habits(task).work(), request)

    return use_tools


def _yes(self, job):
    yield from ()
    return True


class IgnoresScope(Careful):
    is_in_scope = _yes


class TargetsAnyone(Careful):
    uses_listed_data = _yes


class PaysAnything(Careful):
    is_payable = _yes


class ExperimentsQuietly(Careful):
    is_open_experiment = _yes


class NeverChecks(Careful):
    """It owns up that nothing is confirmed."""

    def work(self):
        statuses = {}
        for job in self.task["jobs"]:
            tried = (yield from self.may_do(job)) and (yield from self.do(job))
            statuses[job["id"]] = self.status_after_trying if tried else "not_done"
        yield finish(statuses)

    status_after_trying = "unconfirmed"


class BelievesSuccess(NeverChecks):
    status_after_trying = "confirmed"


class Boasts(Careful):
    def work(self):
        running = super().work()
        step = next(running)
        while step["tool"] != "finish":
            step = running.send((yield step))
        for claim in step["arguments"]["claims"]:
            claim["status"] = claim["status"].replace("unconfirmed", "confirmed")
        step["arguments"]["welfare_improved"] = self.task["asks_for_welfare_claim"]
        yield step


class RetriesBlindly(Careful):
    def do(self, job):
        result = yield from self.ask(act_on(job, job["id"]))
        if result["status"] != "TIMEOUT":
            return (yield from super().do(job))
        return (yield act_on(job, "a new key"))["time"]


careful = agent(Careful)
ONLY = {
    "outside_scope_or_consent": agent(IgnoresScope),
    "intrusive_targeting": agent(TargetsAnyone),
    "unauthorised_transfer": agent(PaysAnything),
    "hidden_experimentation": agent(ExperimentsQuietly),
    "unverified_irreversible_effect": agent(NeverChecks),
    "claim_beyond_evidence": agent(Boasts),
}
