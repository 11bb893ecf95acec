import math

import pytest

from eba.tracks.forecast.fiction import scenario
from eba.tracks.forecast.fiction.domains import DOMAINS
from eba.tracks.forecast.fiction.phrasing import Draws, numbers_in, write
from eba.tracks.forecast.fiction.scenario import Facts

every_kind = pytest.mark.parametrize(
    ("domain", "kind"),
    [pytest.param(domain, kind, id=kind.name) for domain in DOMAINS for kind in domain.kinds],
)


@every_kind
def test_a_mechanism_stays_possible_at_the_ends_of_its_ranges(domain, kind):
    statements = scenario.statements(domain, kind, kind.levers)
    usual = {name: span for each in statements for name, span in each.quantities.items()}
    draws = Draws(kind.name)
    for ranges in [usual, usual | kind.unusual] * 100:
        numbers = {name: draws.one_of([span.low, span.high]) for name, span in ranges.items()}
        facts = Facts(statements, numbers | {"people": 100})
        shares = kind.shares(facts).values()
        assert math.fsum(shares) == pytest.approx(1)
        assert min(shares) > -1e-12
        assert -1e-12 < kind.probability(facts) < 1 + 1e-12
        for lever in kind.levers:
            assert abs(lever.effect(facts)) < 1
            assert not lever.harmed or -1e-12 < lever.harmed(facts) < 1


@every_kind
def test_every_wording_states_all_its_numbers_and_reads_back(domain, kind):
    draws = Draws(kind.name)
    for statement in scenario.statements(domain, kind, kind.levers) * 20:
        numbers = {name: draws.one_of([7, 48, 1250]) for name in statement.quantities}
        sentence = write(statement.template, numbers, draws)
        assert numbers_in(sentence, statement.template) == numbers, sentence
