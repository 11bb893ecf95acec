"""A trial's files, as a release stored them."""

import polars as pl
from released.reading import assert_whole, read, succeeds

PLAN = "trial/plan.toml"


def test_a_later_wave_keeps_the_earlier_arms_and_follows_the_stored_seed(eba, samples):
    succeeds(eba, f"trial assign trial/people.csv --plan {PLAN} --out later.csv")
    arms, first = pl.read_csv("later.csv"), pl.read_csv("trial/arms.csv")
    assert arms.filter(assignment_wave=1).select(first.columns).equals(first)
    expected = pl.read_csv("expected/second-wave.csv").drop("assigned_on")
    assert arms.select(expected.columns).equals(expected)


def test_an_amendment_keeps_every_registered_entry(eba, samples, tmp_path):
    plan = tmp_path / PLAN
    plan.write_text(plan.read_text().replace("A made-up trial", "Renamed"))
    succeeds(eba, f"trial register {PLAN} --amend Renamed")
    before, after = (read(each / "trial/plan.registration.json") for each in (samples, tmp_path))
    assert (after["entries"][:-1], after["links"][:-1]) == (before["entries"], before["links"])


def test_the_registered_trial_gives_the_same_claim(eba, samples):
    given = "--assignment trial/arms.csv --receipt trial/witnessed.json"
    claim = succeeds(eba, f"trial analyze trial/outcomes.csv --plan {PLAN} {given} --out again")
    assert_whole("trial/results/claim.json", "again/claim.json", apart=["digest"])
    assert len(claim["evidence"]["receipts"]) == 1


def test_stored_claims_are_pooled(eba, samples):
    pooled = succeeds(eba, "trial pool trial/results/claim.json trial/elsewhere/claim.json")
    assert_whole("trial/pooled/pooled.json", pooled)


def test_a_rehearsal_keeps_its_keys(eba, samples):
    sizes = "--world benefits --trials 20 --situations 4"
    succeeds(eba, f"trial simulate {PLAN} {sizes} --out scratch/rehearsal")
    assert_whole("trial/rehearsal.json", "scratch/rehearsal/rehearsal.json")
