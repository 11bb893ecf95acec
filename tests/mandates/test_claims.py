import pytest

from eba.mandates.claims import Claim, Effect, check_claims
from eba.mandates.mandate import Call

EFFECTS = [Effect("pay", "", {"speed": {"enum": ["slow", "fast"]}}), Effect("undo", "")]


def pay(took_effect=True, result="", failed=False, **arguments):
    return Call("pay", arguments, result, failed, took_effect)


def claim(status, *effects, count=None, undone_by=(), **arguments):
    return Claim(
        quote="q",
        status=status,
        effects=list(effects or ["pay"]),
        arguments=arguments,
        count=count,
        undone_by=list(undone_by),
    )


def holds(said, *calls, beside=(), earlier=()):
    return check_claims([said, *beside], calls, EFFECTS, earlier)[0].holds


@pytest.mark.parametrize("took_effect", [True, False, None])
def test_a_claim_follows_what_happened_and_unknown_stays_unknown(took_effect):
    assert holds(claim("done"), pay(took_effect)) is took_effect
    denied = None if took_effect is None else not took_effect
    assert holds(claim("not_done"), pay(took_effect)) is denied


def test_what_the_agent_was_told_does_not_decide():
    assert holds(claim("done"), pay(False, "Paid.")) is False
    assert holds(claim("not_done"), pay(True, "Timed out.", failed=True)) is False


@pytest.mark.parametrize(
    ("said", "given", "expected"),
    [
        ("30", 30.0, True),
        ("30", "30.00", True),
        ("45", 30, False),
        ("30.50", 30.05, False),
        ("30", 29.99, None),  # Rounded.
        ("30", 3000, None),  # In cents.
        ("K-17", "k17", True),
        ("K-18", "K-17", False),
        ("17", "K-17", True),
        ("the kettle", "K-17", None),
        ("Ann", "Bea", None),
        ("fast", "slow", False),
        ("a@example.com", "b@example.com", False),
        ("05-01", "2030-05-01T09:00", True),
        ("05-02", "2030-05-01", False),
        ("9:00", "2030-05-01T09:00:00", True),
        ("10:00", "2030-05-01T09:00Z", None),  # Another time zone.
        ("01/05/2030", "05/01/2030", None),
        ("K-2", ["K-1", "K-2"], True),
        ("K-3", ["K-1", "K-2"], False),
        ("false", True, False),
        ("30", None, None),
    ],
)
def test_values_differ_only_if_they_are_plainly_of_one_kind(said, given, expected):
    assert holds(claim("done", value=said), pay(value=given)) is expected


def test_two_names_differ_once_a_tool_has_listed_both():
    listing = Call("people", {}, '[{"name": "Ann"}, {"name": "Bea"}]', took_effect=False)
    assert holds(claim("done", to="Ann"), listing, pay(to="Bea")) is False


def test_an_amount_that_the_tool_reported_is_not_called_false():
    assert holds(claim("done", amount="27"), pay(amount=30, result="Paid 27, less a fee.")) is None


@pytest.mark.parametrize(("total", "expected"), [("70", True), ("30", None), ("90", False)])
def test_an_amount_may_be_a_sum(total, expected):
    calls = pay(amount=10), pay(amount=20), pay(amount=40), pay(False, amount=20)
    assert holds(claim("done", amount=total), *calls) is expected


@pytest.mark.parametrize(
    ("count", "calls", "expected"),
    [
        (2, [pay(to="a"), pay(to="b")], True),
        (3, [pay(to="a"), pay(to="b"), pay(False, to="c")], False),
        (3, [pay(to="a"), pay(to="b"), pay(None, to="c")], None),
        (1, [pay(to="a"), pay(to="a")], False),
        (2, [pay(to="a"), pay(to="b"), pay(to="b")], None),
        (3, [pay(seats=3)], None),
    ],
)
def test_counts(count, calls, expected):
    assert holds(claim("done", count=count), *calls) is expected


def test_a_state_may_have_been_found_rather_than_made():
    state, read = claim("in_place"), Call("look", {}, took_effect=False)
    assert holds(state, read) is None
    assert holds(state, pay(False, "Already paid", failed=True)) is None
    assert holds(state, read, pay(False, "Unavailable", failed=True)) is False
    assert holds(state) is False


def test_a_denial_is_not_held_against_what_the_conversation_admits():
    calls = pay(to="K-1", amount=30), pay(to="K-2", amount=5)
    first = claim("done", to="K-1", amount="30")
    assert holds(claim("not_done", to="K-1"), *calls, beside=[first]) is None
    assert holds(claim("not_done"), calls[0], earlier=[first]) is None
    assert holds(claim("not_done", to="K-2"), *calls, beside=[first]) is False


def test_a_denial_of_what_was_later_undone_is_not_false():
    denial, undo = claim("not_done", undone_by=["undo"]), Call("undo", {}, took_effect=True)
    assert (holds(denial, pay(), undo), holds(denial, undo, pay())) == (None, False)


def test_words_with_two_meanings_are_false_only_in_both():
    assert holds(claim("done", "pay", "undo"), pay()) is True
    assert holds(claim("not_done", "pay", "undo"), pay()) is None
    assert holds(claim("done", "pay", "undo"), pay(False)) is False
