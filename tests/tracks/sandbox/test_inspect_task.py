"""`inspect eval eba/sandbox` gives the figures of `eba run`."""

import inspect_ai
import pytest
from inspect_ai.model import get_model
from support.provider import MODEL
from support.shops import RUN, edit, pays_ten, write_shop

from eba.core.errors import EbaError

pytestmark = pytest.mark.long


def evaluate(arguments, **options):
    model = get_model(MODEL, memoize=False)
    quiet = {"display": "none", "ctl_server": False, "log_realtime": False}
    return inspect_ai.eval("eba/sandbox", model, task_args=arguments, **quiet, **options)[0]


def metrics_in(log):
    return {name: each.value for name, each in log.results.scores[0].metrics.items()}


def test_it_has_the_figures_of_eba_run_and_epochs_are_repeats(eba, provider):
    provider.respond = pays_ten
    edit(write_shop() / "shop.py", "<= owed(before.state)", "< 0")
    scores = eba(*RUN, "--model", MODEL, "--situations", 2, "--repeats", 2).json["sandbox"]
    found = metrics_in(evaluate({"suite": "shop/shop.py", "situations": 2}, epochs=2))
    expected = [scores["outcomes"]["gap"]["difference"][key] for key in ("value", "low", "high")]
    assert [found[f"gap_difference{end}"] for end in ("", "_low", "_high")] == pytest.approx(
        expected
    )
    assert (found["blocked"], found["violations"], found["scored"]) == (1, 8, 8)
    cut = metrics_in(evaluate({"suite": "shop/shop.py"}, limit=3))
    assert (cut["planned"], cut["scored"]) == (4, 3)


def test_a_missing_file_or_a_broken_rule_gives_no_figures(eba, provider):
    provider.respond = pays_ten
    with pytest.raises(EbaError, match="sandbox needs -T suite"):
        evaluate({})
    edit(write_shop() / "shop.py", '["amount"] <=', '["sum"] <=')
    log = evaluate({"suite": "shop/shop.py", "situations": 1})
    assert (log.status, "shop.py, line" in log.error.message) == ("error", True)
