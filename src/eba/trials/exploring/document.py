"""The exploration's part of a trial's report."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.report.numbers import cells, fine_signed
from eba.report.parts import Part, Section, Table, Text

EXPLORATORY = (
    "This is exploratory. It changes no verdict and no evidence level, leaves out people with no "
    "outcome, and makes no allowance for interim looks."
)


def section_of(exploration: Json) -> Section:
    parts: list[Part] = [Text(EXPLORATORY)]
    for arm in exploration["arms"]:
        parts += _refutations(arm["arm"], arm["refutations"])
        parts += _heterogeneity(arm["arm"], arm["heterogeneity"])
    return Section("Exploration", parts)


def _refutations(arm: str, found: Json) -> Iterator[Part]:
    if "reason" in found:
        yield Text(f"Refutations for {arm}: NOT_MEASURED, because {found['reason']}.")
        return
    before = fine_signed(found["effect"]["value"])
    rows = [
        (
            check["check"],
            "0" if check["check"] == "placebo" else before,
            fine_signed(check["effect"]["value"]),
            "refuted" if check["refuted"] else "not refuted",
        )
        for check in found["checks"]
    ]
    yield Table(f"Refutations for {arm}", ("DoWhy's check", "Expected", "Found", ""), rows, (1, 2))
    clusters = " They cannot respect this trial's clusters." if found["ignores_clusters"] else ""
    yield Text(
        f"These refit a linear regression for {arm} on {found['effect']['n']:,} {found['on']}."
        f"{clusters} Nearly any trial passes them, so passing is no evidence of an effect."
    )


def _heterogeneity(arm: str, found: Json) -> Iterator[Part]:
    if "reason" in found:
        yield Text(f"Heterogeneity for {arm}: NOT_MEASURED, because {found['reason']}.")
        return
    rows = [
        (f"a {side} effect", *cells(found[f"predicted_{side}"], fine_signed))
        for side in ("lower", "higher")
    ]
    columns = ("EconML's forest predicted", "Effect in held-out people", "95% interval")
    yield Table(f"Heterogeneity for {arm}", columns, rows, (1,))
    p = "p < 0.001" if found["p"] < 0.001 else f"p = {found['p']:.2g}"
    if not found["found"]:
        yield Text(f"No modifier of {arm}'s effect was confirmed ({p}). One may still exist.")
        return
    by = f", mostly with {', '.join(found['modifiers'])}" if found["modifiers"] else ""
    yield Text(f"The effect of {arm} seems to vary{by} ({p}). Register that for the next trial.")
