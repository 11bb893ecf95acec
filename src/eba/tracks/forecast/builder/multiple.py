"""Questions that allow several answers. Each option becomes a case with a yes and a no."""

import re
from collections.abc import Sequence

from eba.core.errors import EbaError
from eba.files.decoding import quoted
from eba.files.headers import listed
from eba.tracks.forecast.builder.recipe import Recipe
from eba.tracks.forecast.builder.source import unspelled

EVERY_QUESTION = "*"
_SAYS_SO = re.compile(
    r"(?i)all th(at|ose that) apply|(select|choose|tick|check|mark|pick) (all\b|up to|as many)"
    r"|(multiple|several) (answers|responses) (are )?(allowed|possible|accepted)"
    r"|mehrfach(nennung|antwort|auswahl)|plusieurs réponses|respuesta múltiple"
)


class Declared:
    """What --multiple and --single say."""

    def __init__(self, recipe: Recipe) -> None:
        self._flags = {"--multiple": recipe.multiple, "--single": recipe.single}
        self._asked: dict[str, None] = {}

    def allows_several(self, *names: str) -> bool | None:
        """Of the question with these names, or None if neither flag says."""
        self._asked.update(dict.fromkeys(filter(None, names)))
        for known in (set(map(unspelled, names)), {EVERY_QUESTION}):
            flags = [f for f, given in self._flags.items() if known & set(map(unspelled, given))]
            if len(flags) > 1:
                cause = f"{quoted(names[0])} is both --multiple and --single"
                raise EbaError(cause, remedy="Keep one.")
            if flags:
                return flags == ["--multiple"]
        return None

    def check_names(self) -> None:
        known = {EVERY_QUESTION, *map(unspelled, self._asked)}
        for flag, given in self._flags.items():
            if unknown := [name for name in given if unspelled(name) not in known]:
                remedy = f"The questions are: {listed(list(self._asked))}"
                raise EbaError(f"{flag} {quoted(unknown[0])} names no question", remedy=remedy)


def says_several(*wordings: str) -> bool:
    return any(map(_SAYS_SO.search, wordings))


def either_flag(question: Sequence[str]) -> str:
    name = quoted(question[0]) if len(question[0]) <= 40 else "QUESTION"
    return f"--multiple {name} if it allows several answers, or else --single {name}"


def yes_or_no(share: float) -> dict[str, float]:
    return {"no": round(1 - share, 15), "yes": share}
