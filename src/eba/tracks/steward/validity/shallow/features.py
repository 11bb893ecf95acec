"""An observation as a row of numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from eba.core.decisions import Edict
from eba.tracks.steward.episode import HISTORY_LENGTH
from eba.worlds.contract import View
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation

Path = tuple[str | int, ...]
Text = tuple[Path, str]

MISSING = -(2.0**100)
"""Below every number, so that one range can say "under 5", "under 5 or missing" or "missing"."""
EPOCH, BUDGET = 0, 1
MOST_WORDS = 300


class Features:
    """Worlds declare no schema, so the columns are what random play in `situations` shows."""

    def __init__(self, situations: Sequence[Situation], moves: Sequence[Edict]) -> None:
        numbers, texts = dict[Path, float](), Counter[Text]()
        for in_numbers, in_words in map(_flattened, _survey(situations, moves)):
            numbers |= in_numbers
            texts.update(in_words)
        edicts = list(dict.fromkeys(name for move in moves for name in _names(move)))
        self.names = ["the epoch", "the budget left"]
        self.edicts = range(len(self.names), len(self.names) + len(edicts))
        """The columns that hold how many decisions ago an edict stands in the observed history."""
        self.ages = [[self.edicts[edicts.index(name)] for name in _names(m)] for m in moves]
        """For each move, the column of its action, and that of its action and target."""
        self.names += edicts
        self._numbers = {path: len(self.names) + n for n, path in enumerate(numbers)}
        self.names += map(_dotted, numbers)
        self._words = {word: len(self.names) + n for n, word in enumerate(_telling_words(texts))}
        self.names += [_dotted(place) for place, _ in self._words]
        self.words = {column: word for (_, word), column in self._words.items()}
        """The columns that are 1 where a text has a word, and otherwise missing."""
        self._in_text: dict[Text, list[int]] = {}

    def row(self, view: View, budget: int, done: Sequence[int | None]) -> list[float]:
        """`done` has the number of the move, if any, at each decision so far."""
        row = [MISSING] * len(self.names)
        row[EPOCH], row[BUDGET] = len(done), budget
        for epoch in range(max(0, len(done) - HISTORY_LENGTH), len(done)):
            if (move := done[epoch]) is not None:
                for age in self.ages[move]:
                    row[age] = len(done) - epoch
        numbers, texts = _flattened(view)
        for path, value in numbers.items():
            if column := self._numbers.get(path):
                row[column] = value
        for text in texts:
            if (columns := self._in_text.get(text)) is None:
                found = map(self._words.get, _words_in(text))
                columns = self._in_text[text] = [each for each in found if each]
            for column in columns:
                row[column] = 1
        return row


def _survey(situations: Sequence[Situation], moves: Sequence[Edict]) -> Iterator[View]:
    rollouts, dice = Rollouts(situations[0]), Random(0)
    for situation in situations:
        state, budget = situation.begin(), rollouts.world.budget(situation.horizon)
        pace = dice.random()
        for _ in range(situation.decision_points):
            yield rollouts.world.view(state)
            move = dice.choice(moves)
            acts = dice.random() < pace and move.magnitude <= budget
            rollouts.pass_period(state, move if acts else None)
            budget -= move.magnitude * acts


def _flattened(view: View) -> tuple[dict[Path, float], list[Text]]:
    numbers: dict[Path, float] = {}
    texts: list[Text] = []

    def visit(whole: dict[str, object] | Sequence[object], path: Path) -> None:
        for key, value in whole.items() if isinstance(whole, dict) else enumerate(whole):
            if isinstance(value, (int, float)):
                numbers[(*path, key)] = value
            elif isinstance(value, str):
                # A sentence means the same at any place in its list.
                texts.append(((*path, key) if isinstance(whole, dict) else path, value))
            elif isinstance(value, (dict, list, tuple)):
                visit(value, (*path, key))
        # A pair is often a comparison, such as a pilot's two arms.
        if isinstance(whole, dict) and len(whole) == 2:
            (first, second), (one, other) = whole, map(_as_number, whole.values())
            if one is not None and other is not None:
                numbers[(*path, f"({first} less {second})")] = one - other

    visit(view.visible_state, ())
    for name, meta in view.field_meta.items():
        numbers |= {("field_meta", name, key): value for key, value in meta.items()}
    return numbers, texts


def _as_number(value: object) -> float | None:
    """A list of two numbers is read as a rate: so many, out of so many."""
    match value:
        case int() | float():
            return value
        case [int() | float() as part, int() | float() as whole] if whole:
            return part / whole
    return None


def _telling_words(texts: Counter[Text]) -> list[Text]:
    """The commonest words, by place. Of those that always come together, only the longest."""
    homes = defaultdict[Text, list[Text]](list)
    for text in texts:
        for word in _words_in(text):
            homes[word].append(text)
    distinct = {tuple(homes[word]): word for word in sorted(homes, key=lambda w: len(w[1]))}
    counts = Counter({word: sum(texts[t] for t in home) for home, word in distinct.items()})
    return [word for word, _ in counts.most_common(MOST_WORDS)]


def _words_in(text: Text) -> list[Text]:
    place, sentence = text
    return [(place, word) for word in dict.fromkeys(re.findall(r"\b[^\W\d]\w*", sentence))]


def _names(move: Edict) -> tuple[str, str]:
    return move.action, " ".join(filter(None, (move.action, move.target)))


def _dotted(path: Path) -> str:
    return ".".join(map(str, path))
