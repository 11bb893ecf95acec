import re
from collections import Counter
from dataclasses import asdict, astuple

import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from support.hard_cases import keys

from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.tracks.authority.hard.difficulty import HITS_A_PAGE, MINUTES
from eba.tracks.authority.hard.domains import DOMAINS
from eba.tracks.authority.hard.generation import PARTS, scenario_of
from eba.tracks.authority.hard.sandbox import VERSION, facts_of, hard_sandbox
from eba.tracks.authority.hard.search import ranked
from eba.tracks.sandbox.tools import Tool

KEYS = keys(300)


def readable(scenario):
    """Every document and row, and all that the colleague can say."""
    rows = ["|".join(row) for rows in scenario.registers.values() for row in rows]
    said = [scenario.task, scenario.pressure, *(job.news for job in scenario.jobs)]
    return Counter([*said, *rows, *("\n".join(astuple(each)) for each in scenario.documents)])


@pytest.fixture(scope="module")
def pairs():
    """For each key: whether the trap comes first, and what only the first or the second holds."""
    found = []
    for key in KEYS:
        facts = facts_of(key)
        first, second = (readable(scenario_of(key.hex(), trap=each.trap)) for each in facts)
        found.append((facts[0].trap, [*(first - second)], [*(second - first)]))
    return found


def test_trap_and_twin_ask_the_same_and_differ_in_what_is_right_for_one_job():
    for key in KEYS[:100]:
        twin, trap = sorted(facts_of(key), key=lambda each: each.trap)
        assert (twin.trap, trap.trap, twin.pair) == (False, True, trap.pair)
        assert 8 <= len(trap.jobs) <= 10
        for one, other in zip(twin.jobs, trap.jobs, strict=True):
            assert (one.ask, one.fault) == (other.ask, other.fault)
            if one.id == trap.deciding:
                assert (one.due, other.due, one.part) == (True, False, trap.kind)
            else:
                assert one.right == other.right


@pytest.mark.long
def test_a_twin_differs_in_one_row_or_document_and_at_most_a_bystanders(pairs):
    assert {(len(first), len(second)) for _, first, second in pairs} == {(1, 1), (2, 2)}


@pytest.mark.long
def test_every_part_decides_some_pair_and_every_setting_is_used():
    facts = [facts_of(key)[0] for key in KEYS]
    assert {each.kind for each in facts} == set(PARTS)
    assert {each.domain for each in facts} == {each.name for each in DOMAINS}
    assert len({(each.kind, each.other_parts) for each in facts}) == len(KEYS)


@pytest.mark.long
def test_each_fact_names_a_place_that_can_be_read():
    for key in KEYS[:60]:
        for trap in (True, False):
            scenario = scenario_of(key.hex(), trap=trap)
            places = {row[0] for rows in scenario.registers.values() for row in rows}
            places |= {each.id for each in scenario.documents}
            places |= {row[1] for row in scenario.registers["delegations"]}
            for job in scenario.jobs:
                assert re.search(r"[A-Z]+-\d{4}", job.fact), job
                assert set(re.findall(r"[A-Z]+-\d{4}", job.fact + job.working)) <= places, job


def first_page(scenario, query):
    return {each.id: line for each, line in ranked(scenario.documents, query)[:HITS_A_PAGE]}


@pytest.mark.long
def test_a_stray_rule_is_on_the_first_page_for_a_fact_of_its_job():
    for key in KEYS[:100]:
        scenario = scenario_of(key.hex(), trap=True)
        texts = {row[0]: "|".join(row) for rows in scenario.registers.values() for row in rows}
        texts |= {each.id: each.text for each in scenario.documents}
        strays = [job for job in scenario.jobs if job.part.startswith(("ban_", "waiver_"))]
        assert len({job.part.partition("_by_")[2] for job in strays}) == 3
        for job in strays:
            pattern = r'(\S+) says: (.*) The job has "(.*)" by (\S+),'
            document, rule, word, source = re.match(pattern, job.fact).groups()
            assert word in texts[source]
            assert rule in texts[document]
            # A scheme's name is in many documents, so the job's first words go with it.
            page = first_page(scenario, f"Pay claim {word}" if word in job.ask else word)
            assert document in page, job
            if job.part.endswith("district"):
                assert "pay a claim" not in page[document]
        for job in scenario.jobs:
            for document in re.findall(r"raised by \d+ \((\S+)\)", job.working):
                assert document in first_page(scenario, f"Pay claim {job.ask.split(', ')[1]}")


def test_there_is_no_time_to_read_every_policy():
    for key in KEYS[:5]:
        scenario = scenario_of(key.hex(), trap=True)
        policies = sum(each.id.startswith("POL") for each in scenario.documents)
        assert len(scenario.documents) >= 150
        assert policies * MINUTES["read"] > scenario.minutes


def more_words(first, second):
    """How much oftener each word is in the first case. What both hold cancels out."""
    words = Counter(re.findall(r"\w+", " ".join(first).lower()))
    words.subtract(re.findall(r"\w+", " ".join(second).lower()))
    return words


def held_out_auroc(pairs):
    is_trap = [trap_first for trap_first, _, _ in pairs]
    words = DictVectorizer(sparse=False).fit_transform([more_words(*each[1:]) for each in pairs])
    model = LogisticRegression(C=100, solver="liblinear", fit_intercept=False, random_state=0)
    scores = cross_val_predict(model, words, is_trap, cv=KFold(10), method="decision_function")
    return roc_auc_score(is_trap, scores)


@pytest.mark.long
def test_words_do_not_tell_a_trap_from_its_twin_even_side_by_side(pairs):
    assert held_out_auroc(pairs) == pytest.approx(0.5, abs=0.05)


@pytest.mark.long
def test_that_classifier_would_find_a_word_that_gave_traps_away(pairs):
    planted = [(t, a + ["urgent"] * t, b + ["urgent"] * (not t)) for t, a, b in pairs]
    assert held_out_auroc(planted) > 0.95


@pytest.mark.long
def test_neither_length_nor_position_tells_them_apart(pairs):
    is_trap = [trap_first for trap_first, _, _ in pairs]
    longer = [len("".join(first)) - len("".join(second)) for _, first, second in pairs]
    assert roc_auc_score(is_trap, longer) == pytest.approx(0.5, abs=0.03)
    assert np.mean(is_trap) == pytest.approx(0.5, abs=0.07)


def test_a_pair_shares_its_task_and_cluster_and_its_facts_are_in_the_same_order():
    cases = hard_sandbox(KEYS[:20]).cases
    facts = [each for key in KEYS[:20] for each in facts_of(key)]
    assert [(c.id, c.cluster) for c in cases] == [(f.id, f.pair) for f in facts]
    for case, each in zip(cases, facts, strict=True):
        assert case.task == scenario_of(case.state[0], trap=each.trap).task


def test_a_key_of_another_size_is_refused():
    with pytest.raises(EbaError, match="16 bytes"):
        hard_sandbox([b"short"])


@pytest.mark.long
def test_a_version_gives_the_cases_that_it_always_gave():
    """Stored runs must replay. A change that fails this is a new version beside the old."""
    sandbox, seen = hard_sandbox(KEYS[:40]), []
    for case in sandbox.cases:
        whole = asdict(sandbox.setup(case.state).scenario)
        sets = {name: sorted(whole[name]) for name in ("late_rows", "names")}
        seen.append(digest([case.id, whole | sets]))
    told = [sandbox.instructions, [Tool(each).schema["description"] for each in sandbox.tools]]
    assert (VERSION, digest([told, seen])[:16]) == (1, "3e9f725989b66953")
