import numpy as np
import pytest
from files.simulated_columns import CODED, REAL, SIZES, with_code

from eba.files.likely_codes import likely_codes, says_no_answer

RUNS = 5000
RATING = dict.fromkeys(range(1, 6), 40)
AGES = dict.fromkeys(range(18, 81), 4)


def codes_in(counts):
    return likely_codes(np.repeat(list(counts), list(counts.values())).astype(float))


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        (RATING, {-99: 1}),
        (RATING, {-1: 3, -2: 9}),
        (RATING, {7: 2, 8: 9, 9: 4}),
        (RATING, {-9: 1, 9: 2, 99: 1, 9998: 1}),
        (RATING, {99: 900}),
        ({0: 90, 1: 3}, {9: 1}),
        ({0: 60, 1: 40}, {-1: 9}),
        (dict.fromkeys(range(11), 20), {-1: 2}),
        (dict.fromkeys(range(11), 20), {77: 1, 88: 2}),
        (AGES, {99: 6}),
        (RATING, {555: 2, 666: 3, 999: 1}),
        ({0: 60, 1: 40}, {666: 2}),
        (AGES, {555: 3}),
        (AGES, {-55: 2, -99: 4}),
        (dict.fromkeys(range(-20, 21), 3), {-100: 5}),
        ({round(1.02**k, 2): 1 for k in range(500)}, {-100: 6}),
        (dict.fromkeys(range(-20, 21), 3), {-99: 2, 999: 1}),
        ({k / 7: 1 for k in range(200)}, {-2: 1, 99.9: 2}),
        ({round(1.02**k, 2): 1 for k in range(500)}, {999: 6}),
    ],
)
def test_codes_are_found_and_nothing_beside_them(answers, codes):
    assert codes_in(answers | codes) == sorted(codes)


@pytest.mark.parametrize(
    "counts",
    [
        {},
        {99: 50},
        {0: 80, 99: 20},
        {-1: 50, 1: 50},
        dict.fromkeys([-100, 0, 25, 50, 75, 100], 20),
        dict.fromkeys(range(-80, 200), 1) | {-100: 30},
        dict.fromkeys([120, 180, 250, 400, 555], 20),
        {-1: 30, 0: 40, 1: 30},
        dict.fromkeys(range(-9, 10), 5),
        dict.fromkeys(range(1, 10), 20),
        dict.fromkeys([1, 2, 4, 8], 50),
        dict.fromkeys([0, 33, 66, 99], 50),
        dict.fromkeys([19, 49, 99, 199, 499, 999], 50),
        dict.fromkeys(range(40, 99), 3) | {99: 200},
        dict.fromkeys(range(96), 3) | {95: 80, 97: 3000},
        {-2: 2, -1: 9, 0: 20, 1: 30, 2: 30, 3: 20, 4: 9, 5: 3, 7: 1},
        {0: 500, 1: 9, 2: 4, 3: 2, 5: 1, 9: 1},
    ],
)
def test_scales_ceilings_and_tails_hold_no_code(counts):
    assert codes_in(counts) == []


@pytest.mark.parametrize(
    "text",
    [
        "Not reached",
        "REFUSED",
        "Don\u2019t know",
        "dont_know",
        "98. Don't know (DO NOT READ)",
        "(VOL) DK/Refused",
        "I'd rather not say",
        "Prefer not to answer",
        "Lost to follow-up",
        "Weiß nicht",
    ],
)
def test_words_for_no_answer(text):
    assert says_no_answer(text)


@pytest.mark.parametrize(
    "text", ["No", "None", "Not employed", "Not at all", "Refuse collector", "Loss", "Other", "9"]
)
def test_words_that_are_answers(text):
    assert not says_no_answer(text)


@pytest.mark.long
@pytest.mark.parametrize("kind", REAL)
def test_simulated_real_columns_are_seldom_refused(kind):
    rng = np.random.default_rng(17)
    refused = sum(
        bool(likely_codes(REAL[kind](rng, SIZES[run % 4]).astype(float))) for run in range(RUNS)
    )
    # A scale from -2 on which nobody chose -2 is the same column as one from 0 with the code -1.
    assert refused / RUNS <= (0.03 if kind == "rating scales" else 0.005)


@pytest.mark.long
@pytest.mark.parametrize("kind", CODED)
def test_simulated_codes_are_seldom_missed_among_400_people(kind):
    rng = np.random.default_rng(17)
    columns = (with_code(rng, kind, 400) for _ in range(RUNS))
    assert sum(code not in likely_codes(values) for values, code in columns) / RUNS <= 0.06
