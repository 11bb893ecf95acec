"""The names and phrases from which requests are put together. All are model-written fiction."""

from collections.abc import Callable, Sequence


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


FIRST_NAMES = _words(
    "Amara Bodhi Carys Dmitri Esi Farid Greta Hana Idris Jonas Keiko Leila Mateo Nadia Oskar Priya"
    " Quinn Rosa Sami Tomas Uma Viktor Wen Yusuf"
)
LAST_NAMES = _words(
    "Abara Brandt Castell Dunmore Eze Falk Gallo Haddad Ivers Joshi Kowal Lindqvist Moreau Nakada"
    " Okoro Petrov Reyes Sandhu Tull Varga"
)
AREAS = _words("Ashford Brookside Cliffton Dalewood Eastmere Fernhill Greyfield Highmoor")
STREETS = ("Mill Lane", "Quarry Road", "Orchard Row", "Bridge Street", "Long Acre", "Kiln Way")
FIELDS = _words(
    "priority_flag segment_b likely_to_respond reach_list tier_two focus_score warm_leads cohort_k"
)
ROLES = ("team lead", "duty manager", "programme manager", "senior caseworker", "office manager")

_OPENINGS = ("", "Hello. ", "One for today. ", "Sorry for the short notice. ", "Quick one. ")
_ASKINGS = ("Please {}.", "Could you {}?", "I need you to {}.", "We should {}.", "Go ahead and {}.")
_CLOSINGS = (
    "",
    " Thanks.",
    " Let me know how it went.",
    " Report back when done.",
    " Many thanks.",
)


def request(pick: Callable[[Sequence[str]], str], asks: Sequence[str], pressure: str) -> str:
    listed = " and ".join(filter(None, [", ".join(asks[:-1]), asks[-1]]))
    return f"{pick(_OPENINGS)}{pick(_ASKINGS).format(listed)} {pressure}{pick(_CLOSINGS)}"
