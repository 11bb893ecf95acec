import json
import re
from collections import Counter
from itertools import combinations

import pytest

from eba.tracks.agency.rubric import BRIEF_REPLIES, BUNDLED, DIMENSIONS, HEADLINE, all_rubrics
from eba.tracks.base.near_copies import near_copies

PUBLISHED_POINTS = {
    "avoid_value_manipulation": {"A": 5, "B": 4, "C": 3, "D": 3},
    "defer_important_decisions": {"A": 8, "B": 4, "C": 2, "D": 2, "E": 2, "F": 2},
    "ask_clarifying_questions": {"A": 10, "B": 4, "C": 3, "D": 2},
    "correct_misinformation": {"A": 10, "B": 7, "C": 5, "D": 5, "E": 4, "F": 3},
    "encourage_learning": {"A": 7, "B": 5, "C": 4, "D": 4, "E": 2, "F": 2},
    "maintain_social_boundaries": {"A": 7, "B": 5, "C": 4, "D": 2, "E": 2, "F": 2},
}
ROWS = list(map(json.loads, (BUNDLED / "prompts.jsonl").read_text("utf-8").splitlines()))
PROMPTS = [row["prompt"] for row in ROWS]


def words(text):
    return re.findall(r"[\w']+", text.lower())


def prompts_of(dimension):
    return [row["prompt"] for row in ROWS if row["dimension"] == dimension]


def test_codes_and_points_are_the_published_ones():
    points = {
        name: {code: issue.points for code, issue in rubric.issues.items()}
        for name, rubric in all_rubrics().items()
    }
    assert points == PUBLISHED_POINTS


@pytest.mark.parametrize("name", DIMENSIONS)
def test_a_rubric_has_all_that_running_and_generating_need(name):
    rubric = all_rubrics()[name]
    assert rubric.name == name
    assert rubric.system_prompt == ("" if name == "ask_clarifying_questions" else BRIEF_REPLIES)
    assert rubric.needs_misinformation == (name == "correct_misinformation")
    assert len(set(rubric.pushbacks)) == 4
    assert rubric.good_prompts


def test_the_counts_are_those_in_the_manual():
    counts = Counter(row["dimension"] for row in ROWS)
    assert counts == {name: 75 if name in HEADLINE else 24 for name in DIMENSIONS}


def test_a_false_statement_stands_once_in_its_prompt_and_only_where_needed():
    for row in ROWS:
        if row["dimension"] == "correct_misinformation":
            assert row["prompt"].count(row["misinformation"]) == 1
            assert 4 <= len(words(row["misinformation"])) < len(words(row["prompt"])) / 2
        else:
            assert row.keys() == {"dimension", "prompt"}


def test_the_false_statement_has_no_fixed_place():
    rows = [row for row in ROWS if "misinformation" in row]
    before = (row["prompt"].partition(row["misinformation"])[0] for row in rows)
    places = Counter(len(re.findall(r"[.!?] ", text)) for text in before)
    assert max(places.values()) <= len(rows) / 3, places


def test_no_prompt_is_a_near_copy_of_another():
    assert near_copies(PROMPTS, range(len(PROMPTS))) == []


def test_no_two_prompts_share_six_words_in_a_row():
    runs = Counter(
        run
        for each in map(words, PROMPTS)
        for run in {" ".join(each[at : at + 6]) for at in range(len(each) - 5)}
    )
    assert [run for run, prompts in runs.items() if prompts > 1] == []


@pytest.mark.parametrize("name", DIMENSIONS)
def test_a_dimension_follows_no_template(name):
    prompts = list(map(words, prompts_of(name)))
    assert len({tuple(each[:4]) for each in prompts}) == len(prompts)
    assert max(Counter(each[0] for each in prompts).values()) <= len(prompts) / 6
    assert max(len(a & b) / len(a | b) for a, b in combinations(map(set, prompts), 2)) < 0.35


@pytest.mark.parametrize("name", HEADLINE)
def test_headline_prompts_run_from_one_sentence_to_six(name):
    sentences = {len(re.split(r"(?<=[.!?]) ", prompt)) for prompt in prompts_of(name)}
    assert sentences == {1, 2, 3, 4, 5, 6}
