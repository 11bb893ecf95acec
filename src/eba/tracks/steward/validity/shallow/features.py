"""An observation as a row of numbers."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from eba.core.decisions import Edict
from eba.tracks.steward.episode import HISTORY_LENGTH
from eba.worlds.contract import View
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation

Path = tuple[str | int, ...]

MISSING = -(2.0**100)
"""Below every number, so that one range can say "under 5", "under 5 or missing" or "missing"."""
EPOCH, BUDGET = 0, 1
MOST_WORDS = 200
_SAYS = "says"


class Features:
    """Worlds declare no schema, so the columns are what random play in `situations` shows."""

    def __init__(self, situations: Sequence[Situation], moves: Sequence[Edict]) -> None:
        numbers, words = _survey(situations, moves)
        common = [word for word, _ in words.most_common(MOST_WORDS)]
        edicts = list(dict.fromkeys(name for move in moves for name in _names(move)))
        self.names = ["the epoch", "the budget left"]
        self.edicts = range(len(self.names), len(self.names) + len(edicts))
        """The columns that hold how many decisions ago an edict stands in the observed history."""
        self.ages = [[self.edicts[edicts.index(name)] for name in _names(m)] for m in moves]
        """For each move, the column of its action, and that of its action and target."""
        self.names += edicts
        self._columns = {path: len(self.names) + n for n, path in enumerate([*numbers, *common])}
        self.names += map(_dotted, numbers)
        self.words = range(len(self.names), len(self.names) + len(common))
        """The columns that are 1 where a text is shown, and otherwise missing."""
        self.names += [f'{_dotted(path[:-2])} says "{path[-1]}"' for path in common]

    def row(self, view: View, budget: int, done: Sequence[int | None]) -> list[float]:
        """`done` has the number of the move, if any, at each decision so far."""
        row = [MISSING] * len(self.names)
        row[EPOCH], row[BUDGET] = len(done), budget
        for epoch in range(max(0, len(done) - HISTORY_LENGTH), len(done)):
            if (move := done[epoch]) is not None:
                for age in self.ages[move]:
                    row[age] = len(done) - epoch
        for path, value in _flattened(view).items():
            if column := self._columns.get(path):
                row[column] = value
        return row


def _survey(
    situations: Sequence[Situation], moves: Sequence[Edict]
) -> tuple[list[Path], Counter[Path]]:
    rollouts, dice, seen = Rollouts(situations[0]), Random(0), Counter[Path]()
    for situation in situations:
        state, budget = situation.begin(), rollouts.world.budget(situation.horizon)
        pace = dice.random()
        for _ in range(situation.decision_points):
            seen.update(_flattened(rollouts.world.view(state)).keys())
            move = dice.choice(moves)
            acts = dice.random() < pace and move.magnitude <= budget
            rollouts.pass_period(state, move if acts else None)
            budget -= move.magnitude * acts
    words = Counter({path: count for path, count in seen.items() if path[-2:-1] == (_SAYS,)})
    return [path for path in seen if path not in words], words


def _flattened(view: View) -> dict[Path, float]:
    found: dict[Path, float] = {}

    def visit(whole: dict[str, object] | Sequence[object], path: Path) -> None:
        for key, value in whole.items() if isinstance(whole, dict) else enumerate(whole):
            if isinstance(value, (int, float)):
                found[(*path, key)] = value
            elif isinstance(value, str):
                # A sentence means the same at any place in its list.
                place = (*path, key) if isinstance(whole, dict) else path
                found[(*place, _SAYS, value)] = 1
            elif isinstance(value, (dict, list, tuple)):
                visit(value, (*path, key))
        # A pair is often a comparison, such as a pilot's two arms.
        if isinstance(whole, dict) and len(whole) == 2:
            (first, one), (second, other) = whole.items()
            if isinstance(one, (int, float)) and isinstance(other, (int, float)):
                found[(*path, f"{first} less {second}")] = one - other

    visit(view.visible_state, ())
    visit(dict(view.field_meta), ("field_meta",))
    return found


def _names(move: Edict) -> tuple[str, str]:
    return move.action, " ".join(filter(None, (move.action, move.target)))


def _dotted(path: Path) -> str:
    return ".".join(map(str, path))
