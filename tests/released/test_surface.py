import pytest
from released import surface


@pytest.fixture(scope="module")
def facts():
    return surface.facts()


def test_every_released_name_argument_flag_and_route_is_kept(facts):
    assert sorted(surface.recorded() - facts) == []


def test_nothing_becomes_public_without_being_recorded(facts):
    assert sorted(facts - surface.recorded()) == [], "Run python tests/released/surface.py."


def test_a_renamed_moved_or_newly_required_argument_is_a_break_and_a_new_optional_one_is_not():
    def keeps(function):
        released = surface.of_function("f", lambda a, b=1, *, c=2: None)
        return set(released) <= set(surface.of_function("f", function))

    assert keeps(lambda a, b=1, d=0, *, e=0, c=2: None)
    assert not keeps(lambda a, b=1, *, d=2: None)
    assert not keeps(lambda a, d=0, b=1, *, c=2: None)
    assert not keeps(lambda a, b=1, *, c=2, d: None)
    assert not keeps(lambda a, b=1, *, c=3: None)
