import pytest

TICKS = [["bus"], ["car"], ["tram"], ["bus", "car"], ["bus", "car", "tram"]]


@pytest.mark.parametrize("write", [" ".join, str])
def test_lists_as_programs_write_them_need_no_option(build, write):
    table = "use\n" + "".join(f'"{write(own)}"\n' for own in TICKS)
    cases = build(table, "--response use").suite.cases
    shares = {case.text: case.answers.shares["yes"] for case in cases}
    assert shares == {"use [bus]": 0.6, "use [car]": 0.6, "use [tram]": 0.4}


def test_an_answer_of_two_words_is_no_list(build):
    answers = ["agree", "strongly agree", "disagree", "strongly disagree"]
    (case,) = build("\n".join(["view", *answers]), "--response view").suite.cases
    assert set(case.answers.shares) == set(answers)
