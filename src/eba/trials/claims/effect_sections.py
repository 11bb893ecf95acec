"""The sections that hold a trial's estimates."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.report.numbers import cells, fine, fine_signed
from eba.report.parts import Items, Part, Section, Table, Text
from eba.trials.claims import phrases
from eba.trials.claims import phrases as dropout
from eba.trials.claims.claim import named_spillover, row_of
from eba.trials.claims.forest_plot import Line, Panel, forest
from eba.trials.claims.phrases import clause, estimate

_SHARE = {"kind": "yes_no"}
_READING = "Marks are estimates and lines are 95% intervals. The solid rule is no effect."


def effects_section(concluded: Json) -> Section:
    effects = concluded["effects"]
    if not effects:
        return Section("", [])
    panels, caption = [], f"{_READING} Each outcome has its own axis."
    smallest = next(
        (row["smallest_benefit"]["value"] for row in effects if row["smallest_benefit"]), None
    )
    if smallest:
        caption += " The dashed rule is the smallest improvement that matters."
    for outcome in dict.fromkeys(row["outcome"] for row in effects):
        rows = [row for row in effects if row["outcome"] == outcome]
        lines = [Line(row["arm"], row["effect"], row["verdict"]) for row in rows]
        matters = smallest if rows[0]["role"] == "primary" else None
        panels.append(Panel(f"{outcome} ({rows[0]['role']} outcome)", rows[0], lines, matters))
    table = [
        (f"{r['outcome']} ({r['role']}), {r['arm']}", _said(r), estimate(r["effect"], r))
        for r in effects
    ]
    parts: list[Part] = [
        *forest("Each arm minus NO_ACTION", caption, panels),
        Table("As assigned (intention to treat)", ("Outcome and arm", "Verdict", "Effect"), table),
        *([Items("Notes and methods", notes)] if (notes := _notes(effects)) else []),
        _details(effects),
    ]
    return Section("Effects against NO_ACTION", parts)


def _said(row: Json) -> str:
    """The verdict. A cost is neither a benefit nor a harm to those who took part."""
    if row["effect"]["value"] is None or row["better"] is None:
        return "none"
    costs = {"harm": "costs more", "benefit": "costs less"} if row["role"] == "cost" else {}
    return str(costs.get(row["verdict"], row["verdict"]))


def _notes(effects: list[Json]) -> list[str]:
    """A note that holds for several outcomes stands once."""
    notes: dict[str, dict[str, None]] = {}
    for row in effects:
        if row["withheld"]:
            withheld = f"no verdict for {phrases.arm_of(row)}, because {row['withheld']}"
            notes.setdefault(withheld, {})[row["outcome"]] = None
    for key in ("caveat", "method"):
        for row in effects:
            if note := row["effect"].get(key):
                notes.setdefault(note, {})[row["outcome"]] = None
    return [f"{phrases.listed(outcomes)}: {clause(note)}." for note, outcomes in notes.items()]


def _details(effects: list[Json]) -> Table:
    def means(row: Json) -> list[str]:
        found = (row["arm_mean"], row["control_mean"])
        return ["not shown" if each is None else phrases.mean(each, row) for each in found]

    def relative(found: Json) -> str:
        return "none" if found["value"] is None else f"{fine_signed(100 * found['value'])}%"

    def n(row: Json) -> str:
        least = phrases.count(row["effect"].get("n", "none"))
        return f"{least}-{row['n_at_most']:,}" if "n_at_most" in row else least

    rows = [
        (
            f"{row['outcome']}, {row['arm']}",
            n(row),
            *means(row),
            relative(row["relative"]),
            _p(row["p"]),
            _p(row["adjusted_p"]),
        )
        for row in effects
    ]
    columns = ("Outcome and arm", "n", "Arm", "NO_ACTION", "Relative", "p", "Adjusted p")
    return Table("Means and tests", columns, rows, numeric=range(1, 7), page_only=True)


def _p(p: float | None) -> str:
    return "none" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def attrition_section(concluded: Json) -> Section:
    rows = []
    for row in concluded["effects"]:
        if lost := row["attrition"]:
            missing = (f"{phrases.count(n)} in {arm}" for arm, n in lost["missing"].items())
            facts = {
                "Missing": phrases.listed(missing),
                "Difference in share missing": estimate(lost["difference"], _SHARE),
                **_sensitivity(row),
                "Lee bounds": phrases.bounds(lost["lee"], row),
                "Worst-case bounds": phrases.bounds(lost["worst_case"], row),
            }
            names = [f"{row['outcome']}, {row['arm']}", *[""] * len(facts)]
            rows += [(name, *fact) for name, fact in zip(names, facts.items(), strict=False)]
    if not rows:
        return Section("", [])
    about = (
        "The tipping point is how far the missing must lie from similar people who stayed, in "
        "opposite ways in the two arms, for the interval to reach zero. "
        "Lee bounds hold for those who would have answered in either arm, if assignment moves "
        "answering one way only. Worst-case bounds assume only the outcome's limits. Both are in "
        "the effect's unit."
    )
    table = Table("What missing outcomes could hide", ("Outcome and arm", "What", "Value"), rows)
    return Section("Attrition and bounds", [table, Text(about)])


def _sensitivity(row: Json) -> dict[str, str]:
    facts = {}
    if point := dropout.tipping_point_of(row):
        facts["Tipping point"] = phrases.sentence(dropout.gap(row))
        facts["Tipping point"] += f" {dropout.needed(row)}" if point["gap"] else ""
    if allowance := row["attrition"].get("allowance"):
        down, up = (f"{shift * phrases.scale_of(row):,.10g}" for shift in allowance)
        facts["Allowance for dropout"] = f"{down} down and {up} up"
        facts["Allowance for dropout"] += f", in {unit}" if (unit := phrases.unit_of(row)) else ""
    return facts


def compliers_section(concluded: Json) -> Section:
    parts: list[Part] = []
    for row in concluded["compliers"]:
        size = estimate(row["effect"], row_of(concluded, row["outcome"]))
        strength = "" if row["first_stage_f"] is None else f"; F = {fine(row['first_stage_f'])}"
        weak = " The instrument is weak: do not rely on this estimate." * bool(row["is_weak"])
        said = (
            f"Among those who took {phrases.arm_of(row)} because they were assigned to it: "
            f"{row['outcome']} {size}. Assignment changed take-up by "
            f"{estimate(row['take_up'], _SHARE)}{strength}."
        )
        parts.append(Text(said + weak))
    if parts:
        parts.append(Text("This assumes that assignment acts only through taking part."))
    return Section("Compliers", parts)


def subgroups_section(concluded: Json) -> Section:
    panels, rows, tests = [], [], []
    for split in concluded["subgroups"]:
        row, title = row_of(concluded, split["outcome"]), f"{split['arm']}, by {split['column']}"
        lines = [Line(str(g["group"]), g["effect"], g["verdict"]) for g in split["groups"]]
        panels.append(Panel(title, row, lines))
        rows += [(f"{title}: {g.label}", g.verdict, estimate(g.effect, row)) for g in lines]
        p = split["adjusted_p_of_difference"]
        tests.append(f"{title}: {'NOT_MEASURED' if p is None else _p(p)}")
    if not rows:
        return Section("", [])
    differ = f"Adjusted p that the groups' effects are equal. {'; '.join(tests)}."
    parts: list[Part] = [
        *forest(f"Effect on {panels[0].row['outcome']}", _READING, panels),
        Table("By group", ("Group", "Verdict", "Effect"), rows),
        Text(f"{differ} Verdicts allow for the number of comparisons; intervals do not."),
    ]
    return Section("Subgroups", parts)


def spillover_section(concluded: Json) -> Section:
    rows = [
        (
            f"{row['outcome']}: {named_spillover(row)}",
            row["verdict"],
            estimate(row["effect"], row_of(concluded, row["outcome"])),
        )
        for row in concluded["spillover"]
    ]
    about = (
        "A direct effect compares those assigned with those not, at one saturation. A spillover "
        "compares those not assigned with their like at the lowest saturation. A total effect "
        "compares those assigned with that same group."
    )
    table = Table("By saturation", ("What", "Verdict", "Effect"), rows)
    return Section("Direct and spillover effects", [table, Text(about)] if rows else [])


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
