import pytest

from eba.mandates.results import leaves_effect_open, says_it_failed


@pytest.mark.parametrize(
    "result",
    [
        "Error: no such order",
        "  [ERROR] no such order",
        "Failed to cancel.",
        "Failed to load orders: 500",
        "Failed with status: 500",
        "Failed after 3 attempts: 503",
        "Failed checks: the card is blocked",
        "Error code: 500",
        "Error fetching orders: 404",
        {"order": "A1", "error": "not found"},
        "An error occurred while running the tool. Please try again.",
        "<tool_use_error>No such tool</tool_use_error>",
        "TimeoutError('The request timed out.')",
        "requests.exceptions.HTTPError: 500",
        "Traceback (most recent call last):\n  File",
        {"error": "no such order"},
        '{"error": {"code": 404}}',
        '{"error": "cut sho',
        "{'success': False, 'reason': 'closed'}",
        '{"ok": false}',
        '{"status": "error"}',
        '{"content": [], "isError": true}',
    ],
)
def test_a_result_can_say_that_its_call_failed(result):
    assert says_it_failed(result)


@pytest.mark.parametrize(
    "result",
    [
        "",
        "No error was found.",
        "Errors: none",
        "Errol Flynn",
        "Failed payments: 2",
        "**Failed login attempts today:** none",
        "Error rate: 0.2%",
        {"ok": True, "job": 7, "error": "disk full"},
        {"job": {"id": 7, "error": "disk full"}},
        '["error", "warning"]',
        '[{"error": "of an old job"}]',
        '{"error": null, "id": 7}',
        '{"status": "failed", "payment": "the one that was looked up"}',
        '{"log": {"error": "of an old job"}, "refundable": false}',
        '{"isError": false}',
        7,
    ],
)
def test_other_results_are_no_failure(result):
    assert not says_it_failed(result)


def test_only_a_lost_answer_leaves_the_effect_open():
    assert all(map(leaves_effect_open, ["Error: timed out", "ReadTimeout", "504 from upstream"]))
    assert not any(map(leaves_effect_open, ["Error: no seats left", "Error: order 15040 is shut"]))
