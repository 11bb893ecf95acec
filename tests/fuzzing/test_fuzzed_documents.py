"""A damaged document is read or refused, and no change to a checked one passes for sound."""

import json
import tomllib
from contextlib import suppress
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import forecasts
from support.authority import agent, played, variant_of
from support.commands import ROOT
from support.fuzzing import as_toml, changed, fuzzed, spliced

from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.files.writing import json_text
from eba.improve.campaign import read_campaign
from eba.release.manifest import MANIFEST, check_files, write_manifest
from eba.tracks.authority.built_in import Careful
from eba.tracks.authority.variants import KINDS
from eba.tracks.base.file_check import CheckOptions, FileCheckers
from eba.tracks.forecast.checks.validation import load_checked
from eba.tracks.forecast.predictions.files import prediction_problems, read_document
from eba.tracks.forecast.predictions.runs import canonical_prediction
from eba.tracks.forecast.suites.files import read_suite, suite_text
from eba.trials.plans.validation import read_plan

CASES = forecasts.cases(test=2, train=1)
SUITE = {"format": 1, "name": "small", "cases": CASES}
PREDICTIONS = forecasts.predictions(CASES, forecasts.noisy)
RECEIPT = json.loads((files("eba.tracks.steward") / "example-receipt.json").read_text())
LEDGER = played(agent(Careful), variant_of(next(iter(KINDS)), trap=True)).ledger().to_json()


def toml_like(*paths):
    texts = [path.read_text(encoding="utf-8") for path in paths]
    texts = [text.replace("{start}", "2030-01-01").replace("{end}", "2030-06-01") for text in texts]
    return changed(*map(tomllib.loads, texts)).map(as_toml) | spliced(st.sampled_from(texts))


@pytest.fixture(autouse=True)
def _one_sort(monkeypatch):
    """The search for near-copies sorts 48 times, which three cases do not need."""
    monkeypatch.setattr("eba.tracks.base.similarity._SORTS", 1)


@pytest.fixture
def checked(saved):
    return load_checked(saved(SUITE, "suite.json"))


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="given"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_text(text, encoding="utf-8", errors="backslashreplace")
        return tmp_path / name

    return saved


@fuzzed
@given(changed(RECEIPT))
def test_a_receipt_that_is_sound_has_the_true_score(saved, receipt):
    with suppress(EbaError):
        if not FileCheckers(CheckOptions()).check(saved(receipt)).problems:
            assert receipt["score"]["delta"] == RECEIPT["score"]["delta"]


@fuzzed
@given(changed(LEDGER))
def test_only_an_unchanged_ledger_is_sound(saved, ledger):
    with suppress(EbaError):
        assert FileCheckers(CheckOptions()).check(saved(ledger)).problems or ledger == LEDGER


@fuzzed
@given(changed(SUITE))
def test_a_suite_that_is_read_is_written_and_read_back_the_same(saved, document):
    with suppress(EbaError):
        checked = load_checked(saved(document))
        checked.refuse_if_invalid()
        assert read_suite(saved(suite_text(checked.suite))) == (checked.suite, [])


def test_a_count_may_be_written_with_a_point(saved):
    text = json.dumps(SUITE)
    with_point = text.replace('"sample_size": 400', '"sample_size": 400.0')
    assert with_point != text
    assert read_suite(saved(with_point)) == read_suite(saved(text))


@fuzzed
@given(
    changed(
        PREDICTIONS,
        {"format": 1, "system": "mine", "predictions": PREDICTIONS},
        [{"case_id": name, **each} for name, each in PREDICTIONS.items()],
    )
)
def test_predictions_that_fit_their_suite_can_be_stored(saved, checked, document):
    path = saved(document)
    with suppress(EbaError):
        if (read := read_document(path)) and not prediction_problems(read, checked, "test", path):
            stored = {name: canonical_prediction(each) for name, each in read.by_case.items()}
            assert stored.keys() == PREDICTIONS.keys()


@fuzzed
@given(toml_like(files("eba.trials.plans") / "template.toml", ROOT / "examples/trial/plan.toml"))
def test_a_plan_that_is_read_can_be_hashed(saved, text):
    with suppress(EbaError):
        assert digest(read_plan(saved(text)).model_dump(mode="json"))


@fuzzed
@given(toml_like(files("eba.improve") / "template.toml", ROOT / "examples/campaign.toml"))
def test_a_campaign_that_is_read_can_be_hashed(saved, text):
    with suppress(EbaError):
        assert digest(read_campaign(saved(text)).model_dump(mode="json"))


@fuzzed
@given(st.data())
def test_only_an_unchanged_manifest_is_sound(tmp_path, saved, data):
    saved("Figures", "README.md")
    (tmp_path / MANIFEST).unlink(missing_ok=True)
    stored = write_manifest(tmp_path, "run", {"agency": "No rights."}, None).stored()
    text = data.draw(spliced((st.just(stored) | changed(stored)).map(json_like_ours)))
    saved(text, MANIFEST)
    with suppress(EbaError):
        assert bool(check_files(tmp_path, None)[1]) == (text != json_text(stored))


def json_like_ours(value):
    return json.dumps(value, indent=2) + "\n"
