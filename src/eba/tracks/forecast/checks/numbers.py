"""The numbers in a text: the values that each may stand for, and what the words around it say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, Self

Form = Literal["plain", "percent", "points", "ratio", "difference"]

# Every repetition is bounded, and a match starts at a digit, which keeps the scan linear and quick.
_DIGITS = r"[0-9][0-9]{0,17}(?:(?:,[0-9]{3}){1,5}(?![0-9])|,[0-9]{1,18}(?![0-9]|\.[0-9]))?"
_NUMBER = rf"{_DIGITS}(?:\.[0-9]{{1,20}})?(?:e-[0-9]{{1,2}})?"
_UNIT = r"[ -]?(?:(?:percentage[ -]|% ?)?(?:points?|pts?|pp)\b|%|per ?cent\b|pct\b)"
_WHOLE = r"(?: (?:out of|of|in) (?:the |all |every )?| ?/ ?)"
_VERSUS = r",? (?:to|vs\.?|versus|against|compared with) "
_WRITTEN = re.compile(rf"({_NUMBER})({_UNIT})?(?={_WHOLE}({_DIGITS})|{_VERSUS}({_NUMBER})(%)?|)")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_SIGNS = {"+": 1, "-": -1, "\N{MINUS SIGN}": -1, "\N{EN DASH}": -1}


class Quantity(NamedTuple):
    value: float
    """Without its sign, and as written: 62 for 62%."""
    step: float
    """One in its last place."""
    digits: int
    """How many are significant."""
    form: Form


class Written(NamedTuple):
    quantity: Quantity
    start: int
    end: int


def numbers_in(text: str) -> Iterator[Written]:
    """Each number, and also each "620 of 1,000" as a ratio and "40% to 54%" as a difference."""
    for match in _WRITTEN.finditer(text):
        digits, unit, whole, compared, compared_unit = match.groups()
        start, end = match.span()
        if start and text[start - 1] == "." and digits.isdigit() and _opens_word(text, start - 1):
            digits, start = f"0.{digits}", start - 1
        quantity = _quantity(digits, unit)
        yield Written(quantity, start, end)
        if whole and not unit and (total := _quantity(whole, None).value) > quantity.value:
            ratio = Quantity(quantity.value / total, 0.01, 2, "ratio")
            yield Written(ratio, start, match.end(3))
        elif compared:
            other = _quantity(compared, None)
            scale = 100 if unit or compared_unit else 1
            value, step = abs(other.value - quantity.value), min(other.step, quantity.step)
            yield Written(
                Quantity(value / scale, step / scale, 2, "difference"),
                start,
                max(match.end(4), match.end(5)),
            )


def sign_of(text: str, number: Written) -> int:
    """1 or -1 if a sign is written, else 0. The hyphen of a range is no sign."""
    before = number.start - 1
    return _SIGNS.get(text[before], 0) if before >= 0 and _opens_word(text, before) else 0


def _opens_word(text: str, index: int) -> bool:
    return index == 0 or not (text[index - 1].isalnum() or text[index - 1] in ".%")


@lru_cache(maxsize=1 << 14)
def _quantity(digits: str, unit: str | None) -> Quantity:
    mantissa, _, exponent = digits.partition("e")
    if _THOUSANDS.fullmatch(mantissa) or mantissa.count(",") + mantissa.count(".") > 1:
        mantissa = mantissa.replace(",", "")
    whole, _, fraction = mantissa.replace(",", ".").partition(".")
    step = 10.0 ** (int(exponent or 0) - len(fraction))
    form: Form = "plain"
    if unit:
        form = "percent" if unit.strip(" -") in ("%", "percent", "per cent", "pct") else "points"
    return Quantity(int(whole + fraction) * step, step, len((whole + fraction).strip("0")), form)


_REACH = 120


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b")


_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n\s?\n")
_CLAUSE_END = re.compile(r"[0-9;]|,\s|\sand\s|\sbut\s|\swhile\s")
_OF_A_TOTAL = re.compile(r"^ of (?:the |all )?[0-9 ]*[0-9]")
_WORD = re.compile(r"[^\W_]+")
_YEAR = re.compile(r"(?<!from )(?<!than )\bin ((?:19|20)[0-9]{2})\b")
_ANSWER_WORDS = """
    said says? answer(?:s|ed)? replied responded chose chosen choose picked selected voted reported
    agreed split responses? share proportion fraction rate
"""
_ANSWERED = _any_of(_ANSWER_WORDS)
_FILLER = _any_of(
    _ANSWER_WORDS
    + """
    of the them those all people respondents participants adults residents voters sample surveyed
    was were is are will would had has have at by with for to be got gets received won came ended up
    about around roughly exactly nearly almost some option observed final true actual percent pct
    percentage probability reached asked stood
    """
)
_RESULT = _any_of("""
    in_the_end turned_out as_it_happened eventually ultimately results? observed gold ground_truth
    oracle spoiler (?:true|actual|final|correct|real)_(?:answer|share|value|figure|rate|outcome)s?
    (?:answer|outcome)(?:_is|_was|(?=_?[:=]))
""")
_FINAL = _any_of("in_the_end turned_out true_effect spoiler")
_THE_REST = _any_of("(?:did|would|do)(?:_not|n't) disagreed refused declined opposed")
_FOUND = _any_of("found showed shown measured recorded estimated outcome actually true actual")
_EFFECT = _any_of("effects? impact uplift lift delta ate difference cohen's_d hedges'_g")
_CHANGE = "(?:increase|rise|gain|improvement|boost|reduction|decrease|drop|fall|decline|change)"
_CHANGE_OF = re.compile(rf"\b{_CHANGE}(?: in \w+)?(?: of| was|:)(?: about)?\W{{0,3}}$")
_CHANGE_NEXT = re.compile(rf" (?:{_CHANGE}|higher|lower)\b")
_RATE = re.compile(r" (?:of|per|for each|for every)\b")
_MODAL = _any_of("would could might may can")
_ROSE = _any_of("""
    raised increased improved boosted lifted rose grew gained added climbed went_up
""")
_FELL = _any_of("""
    lowered reduced decreased cut fell dropped declined worsened shrank lost went_down
""")
_CHANGES = _any_of("""
    raises? increases? improves? boosts? lifts? rises? lowers? reduces? decreases? cuts? falls?
    change[sd]? moved shifted
""")
_BY = re.compile(r"\b(?:by|rose|fell|gained|added|lost)(?: about| roughly| around| some)?\W{0,3}$")
_THRESHOLD = re.compile(
    r"\b(?:at least|at most|(?:more|less|fewer) than|(?<!just )(?:over|under)|above|below|exceeds?"
    r"|if|whether|target(?: is| of)?)\W{0,3}$"
)
_EARLIER = _any_of("""
    previous(?:ly)? earlier prior baseline ago elsewhere historical lag(?:ged)? prev
    last_(?:year|month|wave|time|round|survey|poll) another_(?:study|trial|survey|town|site)
""")
_COMPARISON = re.compile(r"\b(?:than|with|from|unlike|since|to|against|over)(?: the| in| at)* $")


@dataclass(frozen=True, slots=True)
class Surroundings:
    """A short stretch of lower-case text around a number."""

    sentence: str
    """From the start of the number's sentence up to the number."""
    before: str
    """The part of that since the last number or clause."""
    after: str
    """Up to the next number or clause."""
    rest: str
    """Up to the end of the sentence."""

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Self:
        sentence = _SENTENCE_END.split(text[max(0, start - _REACH) : start] + "#")[-1][:-1]
        rest = _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]
        return cls(sentence, _CLAUSE_END.split(sentence)[-1], _CLAUSE_END.split(rest)[0], rest)

    def is_about_something_else(self, outcome_year: int) -> bool:
        """An earlier finding or a threshold is a fair input, and is often near the answer."""
        if _FINAL.search(self.before):
            return False
        words = f"{self.sentence}# {self.after}"
        return bool(
            _THRESHOLD.search(self.before)
            or any(not _COMPARISON.search(words, 0, at.start()) for at in _EARLIER.finditer(words))
            or any(int(year) < outcome_year - 1 for year in _YEAR.findall(words))
        )

    def is_labelled(self, name: str) -> bool:
        """As in "62% said yes" or "yes: 62%", with nothing of substance in between."""
        label = _plain(name)
        if not label.strip():
            return False
        before, after = _plain(self.sentence), _plain(self.rest)
        _, in_before, gap = before.rpartition(label)
        if in_before and _is_filler(gap) and not self.sentence.rstrip().endswith((",", ";")):
            return True
        gap, in_after, rest = _OF_A_TOTAL.sub("", after).partition(label)
        # "62% have no car" does not name the option "no".
        ends = not rest or _plain(self.after).endswith(label)
        is_whole = len(label.strip()) > 2 or ends or bool(_ANSWERED.search(gap))
        is_next = bool(in_after) and not self.rest.startswith((",", ";"))
        return is_next and is_whole and _is_filler(gap) and not rest.startswith("or ")

    def mentions(self, name: str) -> bool:
        label = _plain(name)
        return len(label.strip()) > 2 and label in _plain(f"{self.before} {self.after}")

    def names_a_result(self) -> bool:
        return bool(_RESULT.search(self.before) or _RESULT.match(self.sentence.lstrip()))

    def names_a_finding(self) -> bool:
        return bool(_FOUND.search(self.before))

    def names_an_answer(self) -> bool:
        return bool(_ANSWERED.search(f"{self.before} {self.after}"))

    def names_the_rest(self) -> bool:
        return bool(_THE_REST.search(self.after))

    def names_an_effect(self) -> bool:
        next_words = " ".join(self.after.split()[:2])
        subject = self.sentence if self.before.strip() in ("is", "was") else self.before
        return bool(_EFFECT.search(f"{subject} {next_words}"))

    def reports_a_change(self) -> bool:
        """As in "raised it by 3", "rose from 1 to 4", "3 points higher" or "a gain of 3"."""
        if _RATE.match(self.after) or _MODAL.search(self.before):
            return False
        is_amount = _BY.search(self.before) or self.before.endswith("from ")
        return bool(
            (is_amount and (_ROSE.search(self.sentence) or _FELL.search(self.sentence)))
            or (self.expects_a_change() and " will " in self.before)
            or _CHANGE_NEXT.match(self.after)
            or _CHANGE_OF.search(self.before)
        )

    def expects_a_change(self) -> bool:
        is_amount = _BY.search(self.before) and not _RATE.match(self.after)
        return bool(is_amount and _CHANGES.search(self.before))

    def direction(self) -> int:
        words = f"{self.before} {self.after}"
        return bool(_ROSE.search(words)) - bool(_FELL.search(words))


def _plain(words: str) -> str:
    return f" {' '.join(_WORD.findall(words.lower()))} "


def _is_filler(words: str) -> bool:
    return not _FILLER.sub("", words).strip()
