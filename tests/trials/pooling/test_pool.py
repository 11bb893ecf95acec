from pathlib import Path

import numpy as np
import pytest
from support.claims import IN_TIME
from support.commands import reference_data
from support.rehearsals import write_plan

from eba.trials.plans.registration import register

TABLE = ("trial", "pool", "t.csv", "--effect", "d", "--se", "se")
ROWS = "study,d,se\nA,0.1,0.1\nB,0.5,0.2\nC,0.3,0.15\n"


@pytest.fixture
def claim(eba):
    def make(name, seed, effect=1.0, lost=0, **plan):
        arm = np.arange(200) % 2
        values = (np.random.default_rng(seed).normal(size=200) + effect * arm).round(4)
        gone = np.argsort(np.where(arm, values, np.inf))[:lost]
        rows = [
            f"p{at},{('NO_ACTION', 'help')[arm[at]]},yes,{'' if at in gone else values[at]}\n"
            for at in range(200)
        ]
        Path(f"{name}.csv").write_text("id,arm,consent,y\n" + "".join(rows))
        plan = write_plan(f"{name}.toml", **{"title": name, **plan})
        done = eba("trial", "analyze", f"{name}.csv", "--plan", plan, "--out", name)
        assert done.code == 0, done.err
        return f"{name}/claim.json"

    return make


def test_the_nudge_trials_give_the_published_mean_and_a_warning(eba):
    columns = ("--effect", "cohens_d", "--variance", "variance_d", "--study", "publication_id")
    pooled = eba("trial", "pool", reference_data("effects/mertens_nudge.csv"), *columns, "--json")
    effect = pooled.json["effect"]
    assert effect["value"] == pytest.approx(0.43, abs=0.005)
    # The published model takes a paper's errors as independent, so its interval is narrower.
    assert effect["low"] < 0.38 < 0.48 < effect["high"] < effect["low"] + 0.15
    assert pooled.json["asymmetry"]["suspected"]
    assert pooled.json["prediction"]["low"] < 0


def test_repeating_a_trials_effects_adds_no_precision(eba):
    Path("t.csv").write_text(ROWS)
    once = eba(*TABLE, "--study", "study", "--json").json["effect"]
    Path("t.csv").write_text(ROWS + "a.,0.1,0.1\n" * 20)
    again = eba(*TABLE, "--study", "study", "--json").json["effect"]
    assert (again["n"], again["value"]) == (3, pytest.approx(once["value"]))
    assert again["high"] - again["low"] >= once["high"] - once["low"] - 1e-9


def test_two_trials_predict_nothing(eba):
    Path("t.csv").write_text("d,se\n1,1\n2,1\n")
    assert "two trials" in eba(*TABLE, "--json").json["prediction"]["reason"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("d,se\n1,1\n", "only one trial"),
        ("d,se\n1,1\n2,0\n", "not above zero"),
        ("d,se\n1,1\n,1\n", "missing"),
        ("d,se,unit\n1,1,days\n2,1,euros\n", "first row's unit"),
        ("d,se,eba_synthetic\n1,1,yes\n2,1,\n", "mixed with real"),
    ],
)
def test_a_faulty_table_is_refused(eba, text, said):
    Path("t.csv").write_text(text)
    done = eba(*TABLE)
    assert (done.code, said in done.err) == (2, True)


@pytest.mark.draws
def test_the_page_draws_names_as_text(eba):
    Path("t.csv").write_text(ROWS + "<script>x</script>,0.2,0.1\n")
    assert eba(*TABLE, "--study", "study", "--out", "out").code == 0
    page = Path("out/pooled.html").read_text()
    assert "A new trial</text>" in page
    assert "<script>" not in page


def test_claims_keep_their_level_and_a_withheld_verdict_is_named(eba, claim):
    claims = [claim(f"t{seed}", seed) for seed in range(4)]
    pooled = eba("trial", "pool", *claims, "--json").json
    assert (pooled["verdict"], pooled["evidence_level"]) == ("benefit", "P3")
    assert pooled["effect"]["low"] < 1 < pooled["effect"]["high"]

    pooled = eba("trial", "pool", *claims, claim("leaky", 5, 0, lost=40), "--json").json
    assert pooled["dropout_allowance"][0] > 0.1
    assert any('"leaky" was withheld' in warning for warning in pooled["warnings"])


def test_a_bias_from_dropout_that_decides_no_trial_does_not_decide_the_pool(eba, claim):
    claims = [claim(f"t{seed}", seed, 0, lost=8) for seed in range(20)]
    pooled = eba("trial", "pool", *claims, "--json").json
    assert pooled["effect"]["low"] > 0
    assert (pooled["verdict"], pooled["withheld"]) == ("inconclusive", "dropout could explain it")


def test_a_large_effect_outlasts_the_dropout_of_its_trials(eba, claim):
    claims = [claim(f"t{seed}", seed, lost=15) for seed in range(4)]
    assert eba("trial", "pool", *claims, "--json").json["verdict"] == "benefit"


@pytest.mark.parametrize(
    ("seed", "plan", "said"),
    [
        (0, {}, "same data"),
        (1, {"title": "one"}, "same plan"),
        (1, {"unit": "days"}, "its unit"),
        (1, {"origin": "synthetic"}, "synthetic data"),
    ],
)
def test_claims_that_do_not_belong_together_are_refused(eba, claim, seed, plan, said):
    done = eba("trial", "pool", claim("one", 0), claim("two", seed, **plan))
    assert (done.code, said in done.err) == (2, True)


def test_an_altered_claim_fails(eba, claim):
    one, two = claim("one", 0), Path(claim("two", 1))
    two.write_text(two.read_text().replace('"P3"', '"P4"'))
    done = eba("trial", "pool", one, two)
    assert (done.code, "was edited" in done.err) == (1, True)


def analysed_again(eba, name, change):
    header, *rows = Path("one.csv").read_text().splitlines()
    Path(f"{name}.csv").write_text("\n".join([header, *change(rows)]))
    plan = write_plan(f"{name}.toml", title=name)
    assert eba("trial", "analyze", f"{name}.csv", "--plan", plan, "--out", name).code == 0
    return f"{name}/claim.json"


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: [f"x{row}" for row in rows[::-1]],
        lambda rows: [f"{row}e2" for row in rows],
        lambda rows: rows[1:],
        lambda rows: rows[:-1],
    ],
)
def test_a_copy_of_a_trial_is_refused(eba, claim, change):
    both = claim("one", 0), analysed_again(eba, "two", change)
    done = eba("trial", "pool", *both)
    assert (done.code, "exactly the same" in done.err, "--distinct" in done.err) == (2, True, True)
    assert eba("trial", "pool", *both, "--distinct").code == 0


def test_a_heap_of_near_copies_counts_once(eba, claim):
    claims = [claim("one", 0), claim("other", 1), claim("third", 2)]
    for k in range(0, 12, 2):
        claims.append(analysed_again(eba, f"copy{k}", lambda rows, k=k: rows[:k] + rows[k + 2 :]))
    assert eba("trial", "pool", *claims, "--json").json["effect"]["n"] == 3


@pytest.mark.parametrize("is_registered", [True, False])
def test_yes_no_claims_that_tie_are_told_apart_by_their_registrations(eba, is_registered):
    for name, events in zip("abcde", (70, 70, 70, 64, 78), strict=True):
        rows = [f"{name}{at},NO_ACTION,yes,{int(at < 45)}\n" for at in range(150)]
        rows += [f"{name}x{at},help,yes,{int(at < events)}\n" for at in range(150)]
        Path(f"{name}.csv").write_text("id,arm,consent,y\n" + "".join(rows))
        plan = Path(
            write_plan(f"{name}.toml", title=name, primary='better = "higher", kind = "yes_no"')
        )
        register(plan, outside=("OSF", name, IN_TIME) if is_registered else None)
        done = eba("trial", "analyze", f"{name}.csv", "--plan", plan, "--out", name)
        assert done.code == 0, done.err
    done = eba("trial", "pool", *(f"{name}/claim.json" for name in "abcde"), "--json")
    if is_registered:
        assert done.code == 0, done.err
        assert done.json["effect"]["n"] == 5
    else:
        assert (done.code, "yes/no trials of one size" in done.err) == (2, True)
