"""Why a hosted case did not take an answer. Each `code` is what a client is sent."""

from eba.core.errors import EbaError


class Refused(EbaError):
    """The caller's own mistake. No other error's words may be sent to a client."""

    code: str


class KeyReused(Refused):
    """An idempotency key came again, with another decision."""

    code = "key_reused"


class OutOfTurn(Refused):
    """The case is over, or it is not at the epoch that the caller meant."""

    code = "out_of_turn"


class Restarted(Refused):
    """The case began again, and the caller has not seen that yet."""

    code = "restarted"


class NoAnswer(Refused):
    """A provider's error came in place of an answer."""

    code = "no_answer"


class NoUser(Refused):
    """The model that plays the user has not answered. Until it does, the case is missing data."""

    code = "no_user"
