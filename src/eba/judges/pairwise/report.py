"""The result of `eba judge pairwise`, and its cost, for people to read."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.numbers import Style, cells, fine_signed, percent, plain, with_interval
from eba.report.parts import Document, Part, Section, Table, Text

LIMIT = "This is one model's opinion by one criterion. It does not show that anyone was better off."
_GAPS = {
    "blank": "Blank replies",
    "provider_error": "Provider errors",
    "judge_failures_when_shown_first": "Judge failures, with it shown first",
}


def as_document(title: str, result: Json) -> Document:
    first, second = result["systems"].values()
    outcomes = result["outcomes"]
    identical = f" ({outcomes['identical']:,} identical)" if outcomes["identical"] else ""
    counts = [
        (f"{first} wins in both orders", f"{outcomes['first']:,}"),
        (f"{second} wins in both orders", f"{outcomes['second']:,}"),
        (f"tie in both orders{identical}", f"{outcomes['tie']:,}"),
        ("depends on the order", f"{outcomes['order_dependent']:,}"),
        ("missing", f"{result['planned'] - result['scored']:,}"),
    ]
    parts = [Table("Outcomes", ("Outcome", "Pairs"), counts, numeric=(1,)), *_figures(result)]
    sections = [Section("", parts, list(_lead(result)))]
    if not result["complete"]:
        sections.append(Section("Missing", list(_missing(result["missing"]))))
    where = f"Each pair's verdicts and reasons are in {result['provenance']['folder']}."
    return Document(title, [*sections, Section("", [Text(where)])], LIMIT)


def describe_cost(cost: Json) -> Document:
    tokens, stored = cost["tokens"], cost["calls_already_stored"]
    sentences = [
        f"{counted(cost['planned'], 'pair')} would take {counted(cost['calls'], 'call')} to "
        f"{cost['judge']['name']}{f', besides the {stored:,} stored' if stored else ''}.",
        f"Tokens: about {tokens['input']:,} in and {tokens['output']:,} out ({tokens['method']}).",
        f"The folder would be {cost['folder']}. Nothing was called or written.",
    ]
    has_gaps = any(any(gaps.values()) for gaps in cost["missing"]["systems"].values())
    parts = list(_missing(cost["missing"])) if has_gaps else []
    return Document("", [Section("Missing", parts, [*_self_judging(cost), *sentences])])


def _lead(result: Json) -> Iterator[str]:
    judge, first, share = result["judge"]["name"], result["systems"]["first"], result["preference"]
    yield from _self_judging(result)
    if not result["complete"]:
        worst, best = map(percent, share["bounds"])
        yield (
            f"{result['scored']:,} of {counted(result['planned'], 'pair')} scored. Had all been, "
            f"the share of verdicts for {first} would lie between {worst} and {best}."
        )
    if share["value"] is None:
        yield "No winner is named, as pairs are missing."
    else:
        verdict = f"{judge} prefers {result['winner']}." if result["winner"] else "Inconclusive."
        yield (
            f"{verdict} Over both orders, {first} gets {with_interval(share, percent)} of the "
            "verdicts. A tie counts half, and 50% is no preference."
        )
        if share.get("clusters") == 1 and share["n"] > 1:
            yield "Rows with one prompt are one cluster, unless --cluster names another column."
    if (bias := result["position_bias"])["verdict"] != "inconclusive":
        yield (
            f"The judge {bias['verdict']} position: the reply shown first wins "
            f"{with_interval(bias['first_position_wins'], percent)} of the verdicts that are no "
            "tie. That pulls the preference towards 50%, and may hide a real difference."
        )


def _self_judging(result: Json) -> Iterator[str]:
    for system in result["self_judged"]:
        yield f"SELF-JUDGED: the judge is {system}, and models tend to favour their own replies."


def _figures(result: Json) -> Iterator[Part]:
    first, length, human = result["systems"]["first"], result["length_bias"], result["human"]
    figures: list[tuple[str, Json, Style]] = [
        (f"verdicts for {first}", result["preference"], percent),
        ("the reply shown first wins", result["position_bias"]["first_position_wins"], percent),
        ("the longer reply wins", length["longer_wins"], percent),
    ]
    if human["preference"]["value"] is None:
        figures.append(("same choice as people", human["agreement"], percent))
    else:
        figures += [
            ("share for the longer reply, minus people's", length["beyond_people"], fine_signed),
            (f"people's choices for {first}", human["preference"], percent),
            ("same choice as people", human["agreement"], percent),
            ("same choice, where neither saw a tie", human["agreement_without_ties"], percent),
            ("kappa with people", human["kappa"], plain),
        ]
    rows = [
        (name, f"{measure['n']:,}" if "n" in measure else "", *cells(measure, style))
        for name, measure, style in figures
    ]
    yield Table("Figures", ("Figure", "n", "Value", "95% interval"), rows, numeric=(1, 2))
    if (clusters := result["preference"].get("clusters", result["scored"])) < result["scored"]:
        yield Text(f"The scored pairs lie in {counted(clusters, 'cluster')}.")
    for name, measure, _ in figures:
        if caveat := measure.get("caveat"):
            yield Text(f'On "{name}": {caveat}.')
    if not result["complete"] and result["scored"]:
        yield Text("The biases, and any figures on people, are of the scored pairs alone.")


def _missing(missing: Json) -> Iterator[Part]:
    systems = missing["systems"]
    gaps = list(next(iter(systems.values())))
    rows = [(name, *(f"{own[gap]:,}" for gap in gaps)) for name, own in systems.items()]
    yield Table("Missing", ("System", *(_GAPS[gap] for gap in gaps)), rows, numeric=(1, 2, 3))
    for each in missing.get("causes", ()):
        yield Text(f"{counted(each['count'], 'call')}: {each['cause']}")
