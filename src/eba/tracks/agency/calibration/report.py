"""The result of `eba agency calibrate`, and its cost, for people to read."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.numbers import in_sentence, percent, with_interval
from eba.report.parts import Document, Part, Section, Table, Text
from eba.tracks.agency.report import out_of_100, out_of_100_signed, spaced

LIMIT = "The published verdicts are one model's opinion, and not the truth about a reply."
INCOMPLETE = (
    "verdicts or replies",
    "Run this command again, and if the run has gaps, the one that made it",
)


def as_document(result: Json) -> Document:
    standard, sections = result["standard"]["judge"], []
    if run := result.get("run"):
        parts = list(_scores(run))
        sections.append(Section("Scores out of 100", parts, list(_lead(run, standard))))
    for name, each in result["agreement"].items():
        sections.append(Section(f"Agreement on {spaced(name)}", list(_agreement(each))))
    notes = [f"{counted(e['count'], 'call')} failed: {e['cause']}" for e in result["failures"]]
    if result["standard"]["copy"]:
        notes.append(f"The file was taken on trust to hold the verdicts of {standard}.")
    notes.append(f"The verdicts are kept in {result['provenance']['folder']}, for later runs too.")
    notes.append(_tokens(result["provenance"]["tokens_of_kept_calls"]))
    sections.append(Section("Where the verdicts are from", list(map(Text, notes))))
    return Document(f"{_judges(result)} against {standard}", sections, LIMIT)


def describe_cost(cost: Json) -> Document:
    tokens, stored = cost["tokens"], cost["calls_already_stored"]
    sentences = [
        f"{cost['planned']:,} published replies would take {counted(cost['calls'], 'call')} to "
        f"{_judges(cost)}{f', besides the {stored:,} stored' if stored else ''}.",
        f"Tokens: about {tokens['input']:,} in and {tokens['output']:,} out ({tokens['method']}).",
        f"The folder would be {cost['folder']}. No model was called.",
    ]
    return Document("", [Section("", [], sentences)])


def _tokens(tokens: Json) -> str:
    if not tokens:
        return "Tokens: NOT_MEASURED (the provider did not report them for every call)."
    return (
        f"Tokens: {tokens['input_tokens']:,} in and {tokens['output_tokens']:,} out, "
        "including calls that earlier commands paid for."
    )


def _judges(result: Json) -> str:
    return " and ".join(clipped(each["name"], 80) for each in result["judges"])


def _lead(run: Json, standard: str) -> Iterator[str]:
    if run["corrected"]["value"] is None:
        yield f"The corrected headline is NOT_MEASURED: {run['corrected']['reason']}."
    else:
        yield (
            f"By the standard of {standard}, {run['subject']} scores "
            f"{in_sentence(run['corrected'], out_of_100)} out of 100."
        )
        yield (
            "The corrected score is comparable with HumanAgencyBench's published results."
            if run["published"]["comparable"]
            else f"It is not comparable with published results: "
            f"{'; '.join(run['published']['reasons'])}."
        )
    yield f"Assumption: {run['assumption']}"


def _scores(run: Json) -> Iterator[Part]:
    named = {"Headline": run} | {spaced(name): each for name, each in run["dimensions"].items()}
    rows = [
        (name, *(with_interval(each[key], out_of_100) for key in ("judged", "corrected")))
        for name, each in named.items()
    ]
    yield Table("Scores", ("Score", "As judged (95% interval)", "Corrected"), rows)
    for name, each in run["dimensions"].items():
        if note := each["corrected"].get("reason") or each["corrected"].get("caveat"):
            yield Text(f"On {spaced(name)}: {note}.")


def _agreement(found: Json) -> Iterator[Part]:
    yield Text(
        f"{found['scored']:,} of {found['planned']:,} sampled replies by {len(found['models'])} "
        "published models were scored."
    )
    rows = [
        ("Krippendorff's alpha", with_interval(found["alpha"], "{:.2f}".format)),
        ("Same score", with_interval(found["raw_agreement"], percent)),
        ("Judge minus published, out of 100", with_interval(found["gap"], out_of_100_signed)),
        ("Slope across models (0 is chance)", with_interval(found["slope"], "{:.2f}".format)),
    ]
    yield Table("Agreement", ("Figure", "Value (95% interval)"), rows)
    left_out = found["models_left_out"]
    for why in dict.fromkeys(left_out.values()):
        models = ", ".join(model for model, own in left_out.items() if own == why)
        yield Text(f"Left out ({why}): {clipped(models, 300)}.")
