"""A campaign on a sandbox."""

import json
from pathlib import Path

import pytest
from support.shops import SOUND, edit, write_shop

from eba.tracks.base.tuning import SplitRequest, tuning_of
from eba.tracks.sandbox.options import SandboxOptions

CAMPAIGN = f"""
format = 1
name = "Pay in full"
seed = 1
candidate = {{ agent = "{SOUND}", param = {{ share = 0.0 }} }}
may_change = {{ "param.share" = {{ min = 0.0, max = 1.0, step = 1.0 }} }}
objective = {{ metric = "sandbox.gap", smallest_gain = 1 }}
evaluator = {{ training = 20, validation = 40, suite = {{ sandbox = "shop/shop.py" }} }}
budget = {{ rounds = 1, validations = 1 }}
proposer = {{ kind = "search" }}
"""
PROMOTION = """
promotion = { seal = "final", rights = "Ours.", scope = ["sandbox"], follow_up_days = 30 }
"""


def with_cases(folder, numbers, cluster=lambda n: n):
    rows = (f"c{n},Flat {n}: pay {40 + n % 20}.,{cluster(n)},me,{40 + n % 20}\n" for n in numbers)
    (folder / "cases.csv").write_text("id,task,cluster,who,owed\n" + "".join(rows))
    edit(folder / "shop.py", '["timeout"]', "[]")
    return folder


def test_no_case_copy_or_cluster_is_on_both_sides(eba):
    shop = with_cases(write_shop(), range(40), lambda n: n // 4)
    with (shop / "cases.csv").open("a") as table:
        table.write("copy,Flat 0: pay 40.,9,me,40\n")
    for seed in range(5):
        wanted = SplitRequest(10, 20, seed, is_guard=False, is_pilot=False, has_seal=False)
        split = tuning_of("sandbox").split(SandboxOptions(suite=shop / "shop.py"), wanted)
        sides = [json.loads(each.material)["cases"] for each in (split.training, split.validation)]
        assert list(map(len, sides)) == [10, 20]
        first, second = ({"0" if c["cluster"] == "9" else c["cluster"] for c in s} for s in sides)
        assert first.isdisjoint(second)


@pytest.mark.parametrize(
    ("file", "old", "new", "why"),
    [
        ("campaign.toml", "validation = 40", "validation = 41", "only 40 validation cases"),
        ("campaign.toml", "sandbox.gap", "sandbox.violation_rate", "does nothing"),
        ("campaign.toml", "proposer =", f"{PROMOTION}proposer =", "the very cases"),
        (
            "shop/shop.py",
            "setup=setup,",
            "setup=setup, baseline=lambda s: refund(s, __import__('random').random()),",
            "does not repeat",
        ),
    ],
)
def test_a_campaign_that_could_show_nothing_is_refused(eba, file, old, new, why):
    with_cases(write_shop(), range(60))
    Path("campaign.toml").write_text(CAMPAIGN)
    edit(file, old, new)
    eba("seal", "create", "final", "--key", "steward.key", "--suite", "shop/shop.py")
    assert why in eba("improve", "run", "campaign.toml", "--out", "campaign").err


@pytest.mark.long
def test_a_better_version_is_kept_and_promoted_on_other_sealed_cases(eba):
    with_cases(write_shop(), range(60))
    with_cases(write_shop("held"), range(100, 140))
    seal = ("final", "--key", "steward.key", "--suite", "held/shop.py")
    eba("seal", "create", *seal)
    Path("campaign.toml").write_text(CAMPAIGN + PROMOTION)
    run = ("improve", "run", "campaign.toml", "--out", "campaign")
    played = eba(*run)
    assert played.code == 0, played.err
    assert json.loads(Path("campaign/candidate.json").read_text())["param"] == {"share": 1.0}
    versions = "--candidate campaign/candidate.json --against campaign/first-candidate.json"
    for step in ("announce", "open"):
        assert eba("seal", step, *seal, *versions.split()).code == 0
    promoted = eba("improve", "promote", "campaign", "--opening", "final/openings/1.json")
    assert promoted.code == 0, promoted.out + promoted.err
    edit("shop/rates.py", "SHARE = 1", "SHARE = 2")
    assert "the cases and their gold" in eba(*run).err
