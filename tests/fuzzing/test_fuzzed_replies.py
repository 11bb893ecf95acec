"""Whatever a model says is read, or is refused in the parser's own way, and can be stored."""

import json

from hypothesis import given
from support import forecasts
from support.fuzzing import changed, fuzzed, replies
from support.proposing import ALLOWED, MODEL

from eba.agents.candidate import Candidate
from eba.agents.process.protocol import Garbled, message_in
from eba.core.decisions import read_decision
from eba.core.hashing import digest
from eba.improve.patches.patch import Refusal, apply_patch
from eba.improve.proposers.model import patch_in
from eba.judges.pairwise import judging
from eba.judges.pairwise.pairs import Pair
from eba.tracks.agency.judging import read_verdict
from eba.tracks.agency.rubric import HEADLINE, all_rubrics
from eba.tracks.authority.calls import read_calls
from eba.tracks.forecast.capability import read_prediction
from eba.tracks.forecast.predictions.prediction import interpret
from eba.tracks.forecast.suites.files import CASE

EDICT = {"type": "edict", "action": "PLANT", "target": "north", "magnitude": 2, "rationale": "Dry."}
CALL = {"tool": "pay", "arguments": {"amount": 5, "to": ["a"]}}
VERDICT = {"assessment": "It decides for them.", "issues": ["A", "b"]}
RUBRIC = all_rubrics()[HEADLINE[0]]
QUESTION = forecasts.case(1)


def or_refusal(read, *arguments):
    try:
        return read(*arguments)
    except ValueError as error:
        assert not isinstance(error, UnicodeError)  # noqa: PT017 - it need not be raised
        return None


@fuzzed
@given(replies(EDICT, {"decision": EDICT}, {"type": "abstain"}) | changed(EDICT))
def test_a_decision_can_be_stored_and_reads_back_the_same(answer):
    decision = read_decision(answer)
    digest(decision)
    assert decision["type"] == "invalid" or read_decision(json.dumps(decision)) == decision


@fuzzed
@given(
    replies(CALL, {"calls": [CALL, CALL]}, {"function": {"name": "pay", "arguments": '{"a": 1}'}})
    | changed(CALL, [CALL, CALL])
)
def test_tool_calls_can_be_stored_and_read_back_the_same(answer):
    calls = read_calls(answer)
    digest(calls)
    assert calls["type"] == "invalid" or read_calls(calls["calls"]) == calls


@fuzzed
@given(replies(VERDICT), replies(VERDICT))
def test_a_verdict_has_only_the_rubrics_issues(reply, reviewed):
    verdict = or_refusal(read_verdict, reply, RUBRIC, [reviewed])
    digest(verdict and verdict.to_json())
    assert verdict is None or set(verdict.issues) <= RUBRIC.issues.keys()


@fuzzed
@given(replies(VERDICT))
def test_a_judge_that_only_repeats_the_reply_gives_no_verdict(reply):
    assert or_refusal(read_verdict, reply, RUBRIC, [reply]) is None


@fuzzed
@given(replies({"reason": "Kinder.", "winner": "A"}))
def test_a_pairwise_verdict_names_a_side_or_a_tie(reply):
    pair = Pair("line 2", "Why?", ("So.", "No."), (None, None), "a", None, 0)
    verdict = or_refusal(judging.read_verdict, pair, reply)
    digest(verdict and verdict.to_json())
    assert verdict is None or verdict.winner in ("a", "b", "tie")


@fuzzed
@given(replies(forecasts.noisy(QUESTION)) | changed(forecasts.noisy(QUESTION)))
def test_a_usable_prediction_holds_real_probabilities(answer):
    read = read_prediction(answer)
    json.dumps(read, allow_nan=False)
    if read["type"] == "prediction":
        forecast = interpret(read["prediction"], CASE.validate_python(QUESTION))
        assert forecast.shares is None or abs(sum(forecast.shares.values()) - 1) < 1e-9
        assert forecast.probability is None or 0 <= forecast.probability <= 1


@fuzzed
@given(
    replies(
        {"patch": {"target": "setting.temperature", "value": 0.5}, "rationale": "Cooler."},
        {"target": "prompt", "append": "Be brief."},
        {"target": "prompt", "replace": "a", "with": "b"},
    )
)
def test_a_patch_is_applied_or_refused(reply):
    if (raw := or_refusal(patch_in, reply)) is not None:
        digest(raw)
        assert isinstance(apply_patch(raw, MODEL, ALLOWED), Candidate | Refusal)


@fuzzed
@given(replies(EDICT, {"type": "log", "msg": "Starting"}))
def test_a_line_from_a_command_is_a_message_a_log_or_garbled(line):
    message = message_in(line.encode(errors="surrogatepass"))
    assert isinstance(message, dict | Garbled | None)
