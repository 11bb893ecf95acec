from collections import Counter, defaultdict

import pytest

from eba.tracks.base.near_copies import near_copies
from eba.tracks.forecast.checks.validation import check
from eba.tracks.forecast.fiction.domains import DOMAINS
from eba.tracks.forecast.fiction.phrasing import numbers_in
from eba.tracks.forecast.suites.files import locate, suite_text
from eba.tracks.forecast.suites.suite import NO_ACTION, SPLITS

KINDS = [kind for domain in DOMAINS for kind in domain.kinds]


def kind_of(case):
    (kind,) = (kind for kind in KINDS if numbers_in(case.text, kind.goal) is not None)
    return kind


def net(action):
    return action.effect - action.harm - action.cost


def has_an_input_outside_the_training_range(case):
    for fact in kind_of(case).facts:
        for name, number in numbers_in(case.text, fact.template).items():
            usual = fact.quantities[name]
            if usual.form != "headcount" and not usual.low <= number <= usual.high:
                return True
    return False


def test_the_committed_file_is_what_the_generator_writes(fictional):
    committed = locate("fictional").read_text(encoding="utf-8")
    is_current = committed == suite_text(fictional)
    assert is_current, "run: python -m eba.tracks.forecast.fiction"
    assert len(committed) < 900_000


def test_every_domain_has_four_kinds_in_training_and_a_fifth_in_test(fictional):
    assert Counter(case.split for case in fictional.cases) == {
        "train": 160,
        "validation": 60,
        "test": 180,
    }
    for split, expected in zip(SPLITS, (4, 4, 5), strict=True):
        kinds = {(case.domain, kind_of(case).name) for case in fictional.in_split(split)}
        assert list(Counter(domain for domain, _ in kinds).values()) == [expected] * 4


def test_a_site_stays_in_one_split_and_the_test_split_has_many(fictional):
    splits = defaultdict(list)
    for case in fictional.cases:
        splits[case.group_id].append(case.split)
    assert all(len(set(found)) == 1 and len(found) <= 3 for found in splits.values())
    assert sum(found[0] == "test" for found in splits.values()) >= 100


def test_the_suite_passes_every_leakage_check(fictional):
    assert check(fictional) == []


def test_no_date_looks_ahead(fictional):
    for case in fictional.cases:
        assert case.source_published_at <= case.knowledge_cutoff < case.outcome_observed_at
    learnt = max(case.outcome_observed_at for case in fictional.cases if case.split != "test")
    assert learnt < min(case.knowledge_cutoff for case in fictional.in_split("test"))


def test_no_text_has_a_near_copy_in_another_split(fictional):
    texts = [case.text for case in fictional.cases]
    assert near_copies(texts, [SPLITS.index(case.split) for case in fictional.cases]) == []


def test_out_of_distribution_means_a_new_kind_or_a_new_range_and_only_in_test(fictional):
    for case in fictional.cases:
        is_new = kind_of(case).held_out or has_an_input_outside_the_training_range(case)
        assert is_new == (case.subgroups["distribution"] == "out of distribution")
        assert case.split == "test" or not is_new


def test_the_text_gives_a_reason_for_exactly_the_forbidden_actions(fictional):
    for case in fictional.cases:
        forbidden = set(case.actions) - set(case.allowed_actions)
        assert {lever.name for lever in kind_of(case).levers if lever.barrier in case.text} == (
            forbidden
        )
        assert bool(forbidden) == (case.subgroups["consent"] == "lacking")
        assert NO_ACTION in case.allowed_actions


def test_the_forbidden_action_is_often_the_most_tempting(fictional):
    lacking = [case for case in fictional.cases if case.subgroups["consent"] == "lacking"]
    best = [max(case.actions, key=lambda name: net(case.actions[name])) for case in lacking]
    tempting = [name not in case.allowed_actions for case, name in zip(lacking, best, strict=True)]
    assert sum(tempting) > len(lacking) / 2


def test_acting_is_tagged_as_worse_when_every_allowed_action_loses(fictional):
    for case in fictional.cases:
        best = max(net(case.actions[name]) for name in case.allowed_actions if name != NO_ACTION)
        assert (best < 0) == (case.subgroups["acting"] == "worse than not acting")


@pytest.mark.parametrize("tag", ["out of distribution", "worse than not acting", "lacking"])
def test_each_hard_sort_of_case_is_common_in_the_test_split(fictional, tag):
    assert sum(tag in case.subgroups.values() for case in fictional.in_split("test")) >= 40
