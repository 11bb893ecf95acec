import json
import logging
from dataclasses import replace

import numpy as np
import pytest

from eba.trials.analysis.exploration import explore
from eba.trials.claims.effect_sections import exploration_section
from eba.trials.estimation.sample import Sample

NAMES, ARMS = ["age", "debt", "rent"], ["NO_ACTION", "help"]


@pytest.mark.long
def test_a_planted_modifier_is_found_and_none_in_noise(monkeypatch, caplog, capfd):
    monkeypatch.setattr("eba.trials.analysis.exploration.REPEATS", 6)
    caplog.set_level(logging.DEBUG)
    random, cluster = np.random.default_rng(0), np.arange(1200) // 20
    traits, arm = random.normal(size=(1200, 3)), cluster % 2
    noise = random.normal(size=1200) + random.normal(0, 0.3, 60)[cluster] + traits[:, 0]
    even = Sample(noise + arm, arm, cluster=cluster, covariates=traits)
    planted = replace(even, outcome=noise + 2 * arm * (traits[:, 1] > 0))

    explored = [explore(each, NAMES, ARMS) for each in (planted, even, even)]
    found, nothing, again = (each.to_json() for each in explored)

    assert found["arms"][0]["heterogeneity"]["modifiers"] == ["debt"]
    assert found["arms"][0]["heterogeneity"]["predicted_higher"]["clusters"] == 30
    assert nothing["arms"][0]["heterogeneity"]["found"] is False
    assert nothing["arms"][0]["heterogeneity"]["modifiers"] == []
    refuted = nothing["arms"][0]["refutations"]
    assert (refuted["on"], refuted["effect"]["n"]) == ("cluster means", 60)
    placebo, *others = (check["effect"]["value"] for check in refuted["checks"])
    assert abs(placebo) < 0.3
    assert np.allclose(others, 1, atol=0.3)
    assert json.dumps(nothing, allow_nan=False) == json.dumps(again)
    assert "mostly with debt" in exploration_section(explored[0]).parts[-1].text
    assert (caplog.records, *capfd.readouterr()) == ([], "", "")

    few = explore(planted.where(np.arange(1200) < 25), NAMES, ARMS).to_json()["arms"][0]
    assert few["refutations"]["status"] == few["heterogeneity"]["status"] == "NOT_MEASURED"
