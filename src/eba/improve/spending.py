"""How a campaign's chance of ever keeping a useless patch is shared among its looks."""

from math import comb


def alpha_of_look(alpha: float, looks: int, *, reused: bool, kept_so_far: int) -> float:
    """The chance that one look at validation may have of showing a gain that is not there.

    Fresh cases are independent of the patch, so equal shares do. A reused set is not: each
    "kept" or "reverted" tells the proposer something of it. But the patch is fixed by those
    answers, so a union bound over every history that could occur holds. Within `looks`, the nth
    keep has comb(looks, n) histories, and they share a part of alpha that falls as 1 / (n² + n).
    """
    if not 0 <= kept_so_far < looks:
        raise ValueError(f"{kept_so_far} keeps leave none of {looks} looks")
    if not reused:
        return alpha / looks
    nth = kept_so_far + 1
    part = (looks + 1) / (looks * nth * (nth + 1))
    return alpha * part * (1 / comb(looks, nth))
