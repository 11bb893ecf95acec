"""Which values of a column look like codes for no answer. docs/missing-codes.md gives the rules."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Counts = NDArray[np.int64]

_PHRASE = re.compile(
    r"(i )?(do ?n[o']?t|does ?n[o']?t|did ?n[o']?t|can ?n?[o']?t) (know|say|remember|recall|choose"
    r"|answer|respond|apply|(wish|want) to (say|answer|disclose))"
    r"|(i )?('d |would )?(prefer|rather|choose)s? not( to)?( (say|answer|respond|disclose))?"
    r"|(refus|declin)(ed?|al)( to (say|answer|respond|state))?"
    r"|not (known|recorded|measured|reached|asked|answered|applicable|available|ascertained|stated"
    r"|reported|assessed|collected|contacted|interviewed|specified|given|provided|in universe)"
    r"|no (data|answer|response|reply|contact)|non ?response|(could not|unable to) (be )?reach(ed)?"
    r"|un(known|reachable|answered|specified|available|recorded)|inapplicable|skipped( on web)?"
    r"|lost|los[st] to follow ?up|ltfu|drop(ped)? ?out|withdr[ae]wn?|pending|missing( data| value)?"
    r"|dk|dkna|iap|\?+|weiss nicht|keine angabe|verweigert|unbekannt|ne sai[st] pas|nsp|refus"
    r"|sans réponse|inconnu|no sabe|no contesta|no responde|desconocido|não sabe|não respondeu"
)
# Questionnaires write "98. Don't know (DO NOT READ)".
_ORNAMENT = re.compile(r"\(.*?\)|\[.*?\]|^\W*\d+\b[\s.:=)-]*|[.!]+$")
_CODE = re.compile(r"-[1-9]|[7-9]|-?(77+|88+|9+[7-9]|99+[56]|99+\.9+)|-(66|9[56]|9\.9+)")
_RARER_CODE = re.compile(r"-?([1-6])\1\1+|-([1-5])\2|-100+")
"""Such as 555, -55 and -100. Real values often look like these, so they need more evidence."""

TAIL = 20
"""How many of the most extreme values show how long a column's tail is."""


def says_no_answer(text: str) -> bool:
    """Whether a word or a label is one such as "Refused" or "Don't know / No answer"."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    plain = re.sub(r"[\s_-]+", " ", _ORNAMENT.sub("", plain.replace("i'd", "i 'd")))
    return any(_PHRASE.fullmatch(part.strip()) for part in re.split(r"/| or ", plain))


def likely_codes(numbers: Floats) -> list[float]:
    """The numbers, such as -99, that have a code's shape and stand apart from the others."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    shaped = _have_code_shape(values)
    rarer = _have_rarer_shape(values, counts)
    is_code = np.zeros(len(values), bool)
    # One code can hide another, as 99 hides 9, so the rules run until they find no more.
    while ((shaped | rarer) & ~is_code).any():
        rest = np.flatnonzero(~is_code)
        x, n, may = values[rest], counts[rest], shaped[rest]
        found = [
            *rest[_below_zero(x, n, may)],
            *rest[len(rest) - _beyond_tail(x, n, may) :],
            *rest[: _beyond_tail(-x[::-1], n[::-1], may[::-1])],
            *rest[_far_out(x, n, may, rarer[rest])],
            *rest[::-1][_far_out(-x[::-1], n[::-1], may[::-1], rarer[rest][::-1])],
        ] or [rest[index] for index in np.flatnonzero(may).tolist() if _is_spike(x, n, may, index)]
        if not found:
            break
        is_code[found] = True
    return [float(code) for code in values[is_code]]


def _have_code_shape(values: Floats) -> Mask:
    size = np.abs(values)
    # A cheap filter, so that the pattern does not run on a million values.
    is_near = (size < 10) & (size % 1 == 0) | (size % 100 >= 66) & (size % 1 == 0)
    is_near |= (size % 10 >= 9.89) & (np.round(size, 4) == size)
    shaped = np.zeros(len(values), bool)
    shaped[is_near] = [bool(_CODE.fullmatch(f"{value:.15g}")) for value in values[is_near]]
    return shaped


def _have_rarer_shape(values: Floats, counts: Counts) -> Mask:
    shaped: Mask = (counts > 1) & (values % 1 == 0) & (np.abs(values) > 10)
    shaped[shaped] = [bool(_RARER_CODE.fullmatch(f"{value:.15g}")) for value in values[shaped]]
    return shaped


def _far_out(values: Floats, counts: Counts, shaped: Mask, rarer: Mask) -> Mask:
    """Rarer codes among the highest values, if no ordinary value is anywhere near."""
    ordinary = np.flatnonzero(~(shaped & (np.abs(values) > 9) | rarer))
    is_far: Mask = rarer & (np.arange(len(values)) > ordinary.max(initial=0))
    if len(ordinary) < 2 or not is_far.any():
        return is_far & False
    rest, sizes = values[ordinary], counts[ordinary]
    for index in np.flatnonzero(is_far):
        code, cells = values[index], int(counts[index])
        # Alone on its side of zero, unless it ends a scale such as -100 to 100.
        is_alone = rest[-1] <= 0 < code and len(rest) > 4 and -code not in (values[0], rest[0])
        is_far[index] = cells < sizes.sum() and (
            is_alone
            or (code >= 3 * np.abs(rest).max() and _chance_of_gap(rest, sizes, code, cells) < 1e-4)
            or code >= 10 * np.abs(rest).max()
        )
    return is_far


def _below_zero(values: Floats, counts: Counts, shaped: Mask) -> Mask:
    """Negative codes in a column that has no other negative value."""
    is_negative, none = values < 0, np.zeros(len(values), bool)
    if not is_negative.any() or is_negative.all() or not shaped[is_negative].all():
        return none
    if (is_long := values < -9).any():
        return is_long
    depths, scale, sizes = -values[is_negative], values[~is_negative], counts[~is_negative]
    if values.tolist() == [-1, 0, 1]:
        # Either worse, same and better, or yes and no with a code. A code is the rarest.
        return is_negative if counts[0] <= min(sizes.min(), counts.sum() / 5) else none
    if depths[0] == scale[-1] and np.isin(depths, scale).all() and len(depths) >= len(scale) - 1:
        return none
    is_usual = np.isin(depths, (1, 7, 8, 9)).all()
    skips_zero = scale[0] >= 1 and sizes[0] >= 5 and scale[-1] > 1
    others_are_fractions = sizes[scale % 1 != 0].sum() > sizes.sum() / 2
    # A score that merely dips under zero is rarer there than just above it.
    near_zero = sizes[scale < depths[0]].sum()
    is_heaped = counts[is_negative].sum() > 2 * near_zero + 4 and scale[-1] > 2 * depths[0]
    return is_negative if is_usual or skips_zero or others_are_fractions or is_heaped else none


def _beyond_tail(values: Floats, counts: Counts, shaped: Mask) -> int:
    """How many of the highest values are codes that lie further out than the tail can explain."""
    for top in range(1, len(values) - 1):
        code, cells = values[-top], int(counts[-top:].sum())
        if not shaped[-top] or code < 7:
            break
        rest, sizes = values[:-top], counts[:-top]
        # A heap just above the rest is a ceiling, like 97 for "97 or more".
        if code < 1.05 * rest[-1]:
            continue
        if code < 10 and (rest % 1).any() and code < 2 * rest[-1] - 1:
            continue
        if code >= 5 * np.abs(rest).max() and (code > 9 or rest[-1] == 1):
            return top
        is_rating = rest.tolist() == list(range(1, len(rest) + 1)) and len(rest) <= 5
        if is_rating and sizes[-1] >= max(sizes.sum() / 10, 3) and cells < sizes.sum():
            return top
        # A real value seldom falls on a long code by chance, but a ceiling puts several there.
        level = 0.001 if code < 10 or cells > 1 else 0.05 if code < 100 else 0.1
        if _chance_of_gap(rest, sizes, code, cells) < level and (code > 9 or cells < sizes.sum()):
            return top
    return 0


def _chance_of_gap(values: Floats, counts: Counts, code: float, cells: int) -> float:
    """The chance that a Pareto tail leaves so wide a gap under its highest `cells` values.

    On a log scale, such a tail's spacings times their ranks are independent exponentials (Renyi
    1953). That holds under a ceiling too, and a lighter tail only makes the test more cautious.
    """
    median = values[np.searchsorted(counts.cumsum(), counts.sum() / 2)]
    origin = min(median, 0)
    ranks = min(TAIL, int(counts.sum()) // 2, int(counts[values > origin].sum()))
    if not ranks:
        return 1.0
    logs = np.log1p(np.maximum(values[::-1][: TAIL + 2] - origin, 0))
    sizes, steps = counts[::-1][: TAIL + 2], -np.diff(logs)
    # Tied values were rounded, so they are spread over the step that they stand for.
    widths = np.where(sizes > 1, np.minimum(np.r_[steps[0], steps], np.r_[steps, steps[-1]]), 0)
    places = [
        log + width * (0.5 - (np.arange(min(size, ranks + 1)) + 0.5) / size)
        for log, width, size in zip(logs, widths, sizes, strict=True)
    ]
    spacings = -np.diff(np.concatenate(places)[: ranks + 1])
    total = spacings @ (cells + 1 + np.arange(ranks))
    gap = np.log1p(code - origin) - logs[0] - 1.25 * widths[0]
    return float((1 + cells * gap / total) ** -ranks) if gap > 0 and total > 0 else 1.0


def _is_spike(values: Floats, counts: Counts, shaped: Mask, index: int) -> bool:
    """A code inside the column's range, and far commoner than any value of about its size."""
    code = values[index]
    if abs(code) < 97 or not (values / code > 1.03).any():
        return False
    is_near = (values / code > 0.5) & (values / code < 2)
    is_near[max(index - 3, 0) : index + 4] = True
    # A neighbouring code, such as 998, is no evidence that 999 is real.
    is_near &= ~(shaped & (np.abs(values - code) < 5))
    return bool(counts[index] >= 3 * counts[is_near].max(initial=1) + 2)
