import statistics

import pytest
from support.commands import reference_data


@pytest.mark.parametrize(("year", "count", "tvd"), [(2018, 344, 0.0246), (2024, 258, 0.0323)])
def test_gss_waves_differ_by_the_reference_figures(build, year, count, tvd):
    suite = build(
        reference_data("surveys/gss_counts.csv"),
        "--question variable --option option --count count --date year --text question "
        f"--where year={year - 2}|{year} --test-from {year} --questions",
        reference_data("surveys/gss_questions.csv"),
    ).suite
    before = {case.series: case.answers.shares for case in suite.in_split("train")}
    distances = [
        sum(abs(share - before[case.series][o]) for o, share in case.answers.shares.items()) / 2
        for case in suite.in_split("test")
        if case.series in before
    ]
    assert (len(distances), round(statistics.mean(distances), 4)) == (count, tvd)


@pytest.mark.parametrize(
    ("name", "options", "cases"),
    [
        (
            "surveys/538_impeachment_polls.csv",
            "--question Text --by Pollster --by Pop --share Yes --share No --remainder Other "
            "--sample-size SampleSize --date End --skip-faulty",
            537,
        ),
        (
            "effects/mertens_nudge.csv",
            "--effect cohens_d --variance variance_d --group publication_id --text title "
            "--feature intervention_technique --domain domain --date year",
            447,
        ),
        (
            "effects/metapsy_depression.csv",
            "--effect .g --se .g_se --group study --feature condition_arm1 "
            "--feature condition_arm2 --feature percent_women --date year",
            900,
        ),
        (
            "effects/MAP-reduction-data.csv",
            "--effect u_s_d --divide-by ctrl_sd --where eff_type=d_i_d|d_i_m|d_i_p "
            "--group author --group year --alias doi_or_url --text brief_description --date year",
            94,
        ),
    ],
    ids=["polls", "nudges", "psychotherapy", "meat"],
)
def test_other_peoples_tables_become_suites_as_they_are(build, name, options, cases):
    summary = build(reference_data(name), options).summary
    left_out = sum(each["rows"] for each in summary["left_out"]) + summary["rows_filtered_out"]
    assert (summary["cases"], summary["quarantined"]) == (cases, [])
    assert cases + left_out == summary["rows"]
