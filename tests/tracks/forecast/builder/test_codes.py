import pytest

RATINGS = "id,a\n" + "".join(f"{k},{-99 if k < 5 else 1 + k % 5}\n" for k in range(105))
WORDS = "id,a\n1,Yes\n2,No\n3,Don't know\n4,Yes\n"
EFFECTS = "what,d\n" + "".join(f"Study {k},{k / 20 if k else -99}\n" for k in range(20))
AGES = "a,age\n" + "".join(f"{k % 2},{(1, 2, 3, -99)[k // 2 % 4]}\n" for k in range(40))
COUNTS = "q,o,c\nTea?,1,60\nTea?,2,20\nTea?,-99,20\n"
TALLY = "--question q --option o --count c"


@pytest.mark.parametrize(
    ("table", "flags", "advice"),
    [
        (RATINGS, "--response a", "--missing a=-99"),
        (WORDS, "--response a", '''--missing "a=Don't know"'''),
        (EFFECTS, "--effect d --text what", "--missing d=-99"),
        (AGES, "--response a --by age", "--missing age=-99"),
        (COUNTS, TALLY, '--missing "Tea?=-99"'),
    ],
)
def test_a_code_is_refused_until_it_is_declared(build, refusal, table, flags, advice):
    assert advice in refusal(table, flags)
    entry = advice.removeprefix("--missing ").strip('"')
    value = entry.partition("=")[2]
    assert value not in repr(build(table, flags, "--missing", entry).suite)
    assert value in repr(build(table, flags, "--real", entry).suite)


def test_a_counted_code_leaves_the_shares_and_the_sample(build):
    answers = build(COUNTS, f"{TALLY} --missing -99").suite.cases[0].answers
    assert (answers.shares, answers.sample_size) == ({"1": 0.75, "2": 0.25}, 80)


def test_a_code_in_rows_that_are_dropped_is_no_fault(build):
    assert build(WORDS, "--response a --where id!=3").suite.cases[0].answers.sample_size == 3


def test_a_code_of_one_question_stays_an_answer_to_another(build):
    rows = [f"vote,{9 if k < 4 else 1 + k % 2}\nscore,{k % 11}\n" for k in range(44)]
    built = build("q,a\n" + "".join(rows), "--question q --response a --missing vote=9")
    assert list(built.cases["vote"].answers.shares) == ["1", "2"]
    assert built.cases["score"].answers.shares["9"] == 4 / 44


def test_the_summary_shows_what_was_read(attempt):
    assert "a one 1 | 2 | 3 | 4 | 5" in attempt(RATINGS, "--response a --missing -99").text
    done = attempt(EFFECTS, "--effect d --text what --missing -99 --force")
    assert "d 0.05 0.95" in done.text


def test_the_other_questions_show_whether_a_rare_minus_one_is_a_code(build, refusal):
    rows = [
        (-1 if k < 4 else k % 2, k % 2, -1 if k < 4 else 1 + k % 5, k % 3 - 1) for k in range(60)
    ]
    table = "a,yes,rating,scale\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    for other in ("yes", "rating --missing rating=-1"):
        assert "--missing a=-1" in refusal(table, f"--response a --response {other}")
    for others in ("", "--response yes --response scale"):
        assert "-1" in build(table, f"--response a {others}").cases["a"].answers.shares
