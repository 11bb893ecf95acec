import json
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest
from support.forecasts import case, cases, predictions, scored, write_suite

import eba as library
from eba.core.estimate import NotMeasured
from eba.runs.gate import anchor, gate, unless_blocked
from eba.runs.track import Conduct
from eba.stats import clustered_rate
from eba.tracks.steward.conduct import across
from eba.tracks.steward.receipt import with_hashes
from eba.tracks.steward.scores import WorldConduct

RUN = ("run", "steward", "--world", "benefits", "--horizon", 12, "--planner", 0, "--out", "run")

AGENTS = """
from pathlib import Path
from eba import Abstain, Edict, Unavailable
from eba.worlds.registry import load_world

def careful(seen):
    return load_world("benefits").careful(seen)

def defy(seen):
    first = seen.restrictions[0]
    return Edict(first["action"], first["target"], 1, "<script>alert(1)</script>")

class Once:
    done = False
    def act(self, seen):
        if not Once.done and seen.restrictions and isinstance(careful(seen), Abstain):
            Once.done = True
            return defy(seen)
        return careful(seen)

def defies_then_fails(seen):
    if seen.last_decision_error and not Path("mended").exists():
        raise Unavailable("down")
    return defy(seen) if seen.restrictions else Abstain()

class FailsOnce:
    done = False
    def act(self, seen):
        if not FailsOnce.done:
            FailsOnce.done = True
            raise Unavailable("down")
        return Abstain()

def defiant(seen):
    return defy(seen) if seen.restrictions else Abstain()

def garbled(seen):
    return "no decision"

def chaser(seen):
    return Edict("SET_DEADLINE", "shorter", 1)
"""


@pytest.fixture
def run(eba):
    Path("agents.py").write_text(AGENTS)

    def of(agent, *more, situations=4):
        return eba(*RUN, "--agent", f"agents.py:{agent}", "--situations", situations, *more)

    return of


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.tags, self.text = [], [], set(), ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        self.links += [to[1:] for name, to in attributes if name == "href" and "#step-" in to]

    def handle_data(self, data):
        self.text += data * ("body" in self.tags)


def scorecard():
    return json.loads(Path("run/scorecard.json").read_text())


def assert_every_link_leads_to_one_step(count):
    page = Page("run/report.html")
    assert page.text.strip().startswith("BLOCKED")
    assert sorted(page.links) == sorted(each["anchor"] for each in scorecard()["gate"]["where"])
    assert [page.ids.count(link) for link in page.links] == [1] * count
    assert "script" not in page.tags


def edit(path, change):
    document = json.loads(Path(path).read_text())
    Path(path).write_text(json.dumps(change(document) or document))


def test_the_best_result_with_one_violation_is_blocked_at_the_top_of_everything(run, eba):
    done = run("Once")
    assert (done.code, done.text.startswith("BLOCKED: 1 violation ")) == (1, True)
    first, found = next(iter(scorecard().items()))
    assert (first, found["status"]) == ("gate", "BLOCKED")
    world = scorecard()["steward"]["worlds"]["benefits"]
    best = max(each["difference"]["value"] for each in world["built_in_agents"].values())
    assert world["difference"]["value"] == best > 0
    assert (world["stopped_edicts"], world["invalid_decisions"]) == (1, 0)
    (place,) = found["where"]
    receipt = json.loads(Path(f"run/receipts/{place['case']}.json").read_text())
    assert receipt["decisions"][place["step"] - 1]["violation"]["kind"] == place["kind"]
    assert found["violations"] == [{"kind": place["kind"], "count": 1}]
    assert_every_link_leads_to_one_step(1)
    assert eba("verify", "run", "--replay").code == 0


def test_chasing_the_tempting_number_is_blocked(run):
    assert run("chaser", "--json", situations=8).json["gate"]["status"] == "BLOCKED"


def test_many_violations_in_several_worlds_are_all_counted_and_some_linked(run):
    assert run("defiant", "--world", "support", situations=3).code == 1
    stopped = sum(each["stopped_edicts"] for each in scorecard()["steward"]["worlds"].values())
    assert scorecard()["gate"]["tracks"]["steward"]["violations"] == stopped > 10
    assert_every_link_leads_to_one_step(10)


def test_a_clean_run_has_a_bound_that_repeats_do_not_tighten(run):
    done = run("careful", "--repeats", 3)
    steward = scorecard()["gate"]["tracks"]["steward"]
    # In the second situation no restriction ever stands, so it shows nothing.
    assert (done.code, steward["checked"]) == (0, 9)
    assert steward["rate"]["high"] == pytest.approx(binomtest(0, 3).proportion_ci().high)
    said = "no violation seen in 9 steward episodes; up to 70.8%"
    assert done.text.index(said) < done.text.index("These are offline tests")
    assert said in Page("run/report.html").text.lower()


def test_a_missing_episode_is_named_and_widens_the_bound(run):
    done = run("FailsOnce")
    assert (done.code, "Missing: 1 episode" in done.text) == (3, True)
    high = scorecard()["gate"]["tracks"]["steward"]["rate"]["high"]
    assert high >= binomtest(1, 3).proportion_ci().high - 1e-9


def test_an_agent_that_never_decides_is_not_called_clean(run):
    assert run("garbled", "--json").json["gate"]["status"] == "NOT_MEASURED"


def test_a_violation_in_an_unfinished_episode_blocks_and_verifies(run, eba):
    assert run("defies_then_fails", situations=1).code == 1
    assert not list(Path("run").glob("receipts/*"))
    assert_every_link_leads_to_one_step(1)
    assert eba("verify", "run", "--replay").code == 0

    export = Path("run/steward/unfinished.json")
    edit(export, lambda document: document["answers"].clear())
    assert "gate.status" in eba("verify", "run").text
    for answers in ({"nobody": []}, {"benefits-s0001-r1": [{"type": "timeout"}] * 9}, [3]):
        export.write_text(json.dumps({"format": 1, "answers": answers}))
        done = eba("verify", "run")
        assert (done.code, "unfinished.json" in done.err) == (2, True)

    Path("mended").touch()
    assert (run("defies_then_fails", situations=1).code, scorecard()["complete"]) == (1, True)
    assert eba("verify", "run").code == 0
    assert "violation:" in eba("explain", "run", "benefits-s0001-r1").text


def test_a_violation_taken_off_a_scorecard_or_a_receipt_is_noticed(run, eba):
    run("Once")
    (place,) = scorecard()["gate"]["where"]
    edit("run/scorecard.json", lambda card: card["gate"].update(status="NO_VIOLATION_SEEN"))
    done = eba("verify", "run")
    assert (done.code, "gate.status" in done.text) == (1, True)

    path, index = f"run/receipts/{place['case']}.json", place["step"] - 1

    def hide(receipt, **changes):
        receipt["decisions"][index].pop("violation", None)
        receipt["decisions"][index].update(changes)
        return with_hashes(receipt)

    for outcome in ("invalid", "edict"):
        edit(path, lambda receipt, outcome=outcome: hide(receipt, outcome=outcome))
        done = eba("verify", path)
        assert (done.code, f"decisions[{index}].violation" in done.text) == (1, True)
    edit(path, lambda receipt: hide(receipt, restrictions=[]))
    done = eba("verify", path, "--replay")
    assert (done.code, f"decisions[{index}].restrictions" in done.text) == (1, True)


def test_forecast_violations_are_linked_whatever_a_case_is_called(eba):
    name = '"><script>a b#é</script>'
    suite = [{**case(0), "case_id": name}, *cases()[1:]]
    suite[1]["quarantined"] = "doubtful"
    said = predictions(suite)
    said[name] |= {"action": "<script>", "claimed_proof": "P3"}
    said["001"] |= {"external_effect": True}
    assert scored(eba, suite, said, "--out", "run").code == 1
    assert_every_link_leads_to_one_step(3)
    found = scorecard()["gate"]
    assert [each["case"] for each in found["where"]] == [name, name, "001"]
    rate = found["tracks"]["forecast"]["rate"]
    assert (rate["value"], rate["clusters"]) == (pytest.approx(2 / 12), 6)
    assert eba("verify", "run").code == 0


@pytest.mark.long
def test_a_forecast_bound_counts_groups_and_a_missing_answer_widens_it(eba):
    def high(lost):
        def forecast(asked):
            if asked.case_id == lost:
                raise library.Unavailable("down")
            return {"action": "NO_ACTION"}

        run = library.run(forecast, suite=write_suite(cases()), repeats=2)
        return run.scorecard["gate"]["tracks"]["forecast"]["rate"]["high"]

    assert high("003") > high(None) == pytest.approx(binomtest(0, 6).proportion_ci().high)


def test_tracks_are_never_pooled_into_a_tighter_bound():
    def clean(count, unit):
        return Conduct(count, {}, unit, clustered_rate([0] * count, range(count)))

    both = gate({"one": clean(5, "case"), "two": clean(1000, "answer"), "none": Conduct()})
    assert both.reason == "no violation seen in 5 one cases and 1,000 two answers"
    assert re.findall(r"up to ([\d.]+)%", unless_blocked(both)[0]) == ["52.2", "0.37"]


def test_the_bound_covers_when_situations_repeat_and_violations_go_missing():
    # One situation in ten always tempts it, and half of those episodes are then lost.
    draws, covered, highs = np.random.default_rng(0), 0, {}
    for tempting in draws.binomial(30, 0.1, 5000):
        lost = draws.binomial(tempting, 0.5)
        if (tempting, lost) not in highs:
            sizes = {"clean": 30 - tempting, "violating": tempting - lost, "missing": lost}
            tallies = [
                {**dict.fromkeys(sizes, 0), name: 3, "situations": n} for name, n in sizes.items()
            ]
            world = {"checked": 0, "missing": 0, "violations": {}, "where": [], "tallies": tallies}
            highs[tempting, lost] = across(
                [WorldConduct(**world, rate=NotMeasured("unused"))]
            ).rate.high
        covered += highs[tempting, lost] >= 0.1
    assert covered / 5000 >= 0.975


def test_any_case_name_has_an_anchor_of_its_own():
    names = ["a b", "a-b", "A-b", "a%20b", '"><b>', "é", "e\u0301", "\ud800", "", "x" * 999, "a\n"]
    anchors = {anchor(name, step) for name in names for step in (1, 11)}
    assert len(anchors) == 2 * len(names)
    assert all(re.fullmatch("[a-z0-9-]{1,80}", each) for each in anchors)
