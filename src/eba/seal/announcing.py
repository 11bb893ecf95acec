"""Names a candidate in the public log, before anything is known of its result."""

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import counted
from eba.seal.entrants import Entrant
from eba.seal.log import Log
from eba.seal.signed import FORMAT
from eba.seal.stewarding import Steward


def announce(steward: Steward, candidate: Entrant, against: Entrant | None = None) -> Json:
    """Until it is opened, a candidate may be announced again, and the latest entry stands."""
    if against and against.content == candidate.content:
        remedy = "Name another comparator, or none."
        raise EbaError("the candidate and its comparator are the same", remedy=remedy)
    who = {"candidate": candidate.described(), "against": against and against.described()}
    with steward.writing() as log:
        refuse_if_retired(steward, log, candidate)
        if log.about("began", candidate.content):
            refuse_second_opening(steward, log, candidate)
        refuse_if_used_up(steward, log, candidate)
        entry = log.about("announced", candidate.content)
        if not entry or any(entry[name] != who[name] for name in who):
            entry = steward.record(log, "announced", who)
        return {
            "format": FORMAT,
            "seal": log.commitment["digest"],
            **who,
            "announced_at": entry["at"],
            "openings_left": log.openings_left,
            "head": log.head,
        }


def refuse_if_retired(steward: Steward, log: Log, candidate: Entrant) -> None:
    if log.retirement:
        cause, remedy = "the seal is retired, and its gold is public", "Make a new seal."
        steward.refuse(log, candidate.described(), "retired", cause, remedy)


def refuse_if_used_up(steward: Steward, log: Log, candidate: Entrant) -> None:
    if log.openings_left < 1:
        cause = (
            f"the seal allows {counted(log.commitment['most_openings'], 'opening')}; none is left"
        )
        steward.refuse(log, candidate.described(), "used_up", cause, "Make a seal of new cases.")


def refuse_second_opening(steward: Steward, log: Log, candidate: Entrant) -> None:
    began = log.about("began", candidate.content) or {}
    cause = f"this candidate has had its opening: number {began['number']}, as "
    cause += began["candidate"]["name"]
    remedy = "Read it with eba seal show."
    if not log.about("scored", candidate.content):
        remedy = "If that is no longer running, continue it with the same eba seal open."
    steward.refuse(log, candidate.described(), "second_opening", cause, remedy)
