"""Short ways to put one question to an imitated provider."""

from contextlib import closing

from eba.agents.capabilities import Prompt
from eba.agents.contract import Seat
from eba.agents.model.agent import ModelAgent
from eba.agents.model.calls import call_model
from eba.core.loops import run_in_loop
from eba.runs.planning import planned_cases
from eba.runs.play import open_case
from eba.runs.track import load_track
from support.hosted.wire import Rejected
from support.plans import plan_for

STEWARD = ("run", "steward", "--world", "settlement", "--horizon", 20, "--planner", 0, "--json")
FORECAST = ("run", "forecast", "--situations", 3, "--out", "run", "--json")
HELLO = Prompt(None, "Hello.")


def ask(model, prompt=HELLO, settings=None, max_retries=0):
    connected = ModelAgent(model, settings, max_retries=max_retries).connect()
    return run_in_loop(call_model(connected, prompt, schema=True))


def first_answer(model, track, tool_calls="auto"):
    agent = ModelAgent(model, max_retries=0, tool_calls=tool_calls)
    plan = plan_for(agent, track, situations=1)
    case = open_case(plan, planned_cases(plan)[0])
    with closing(agent.seat(Seat(load_track(track).capability, 1, ""))) as player:
        run_in_loop(player.start(case.brief()))
        return run_in_loop(player.answer(case.observe()))


def rejecting(*arguments, **keywords):
    def respond(asked):
        raise Rejected(*arguments, **keywords)

    return respond
