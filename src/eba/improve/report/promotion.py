"""Promotions and follow-up trials, for people."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import counted
from eba.improve.versions import name_of
from eba.report.numbers import fine_signed, interval_of, percent
from eba.report.parts import Banner, Part, Table, Text


def promotion_headline(record: Json) -> str:
    version = name_of(record["version"])
    if record["promoted"]:
        return f"Promoted: {version}, for {', '.join(record['scope'])}."
    failed = [_words(gate["name"]) for gate in record["gates"] if not gate["passed"]]
    return f"Not promoted: {version} failed {counted(len(failed), 'gate')} ({', '.join(failed)})."


def sealed_gain(record: Json) -> list[str]:
    """With its limits, which must stand beside it."""
    gain = (record["sealed"] or {}).get("gain")
    if not gain or gain.get("low") is None:
        return list(record["limits"])
    return [
        f"On {gain['n']:,} sealed cases, its gain over the first version is "
        f"{fine_signed(gain['value'])} ({percent(gain['level'])} interval "
        f"{interval_of(gain, fine_signed)}).",
        *record["limits"],
    ]


def promotion_parts(record: Json) -> Iterator[Part]:
    rows = [
        (_words(gate["name"]), "passed" if gate["passed"] else "FAILED", gate["detail"])
        for gate in record["gates"]
    ]
    yield Table("Gates, at the time of promotion", ("Gate", "Result", "Why"), rows)
    if record["promoted"]:
        days = record["follow_up_days"]
        yield Text(
            f"The declared follow-up window is {counted(days, 'day')}."
            if days
            else "No follow-up window was declared."
        )


def trial_headline(trial: Json) -> str:
    about = f"A trial of {name_of(trial['version'])} (evidence level {trial['evidence_level']})"
    return f"{about}: {trial['headline']}"


def trial_facts(trial: Json) -> Iterator[str]:
    yield f"Population: {trial['population']}"
    yield f"Harm shown: {'; '.join(trial['harms']) or 'none, which is no proof of safety'}."
    if trial["possible_harms"]:
        yield f"Possible harm, with its verdict withheld: {'; '.join(trial['possible_harms'])}."
    yield _window(trial["window"])
    if not isinstance(trial["attrition"], list):
        yield f"Attrition is {trial['attrition']['status']}: {trial['attrition']['reason']}."
        return
    for arm in trial["attrition"]:
        yield (
            "In arm {arm}, {assigned} were assigned; withdrawn: {withdrawn}; without an outcome: "
            "{missing_outcome}.".format(**{key: _count(value) for key, value in arm.items()})
        )


def reversal_banner(reversal: Json | None) -> Banner | None:
    if not reversal:
        return None
    return Banner("MARKED FOR REVERSAL", [reversal["sentence"]], [], 0)


def _window(window: Json) -> str:
    days, declared = window["days"], window["days_declared"]
    period = f"Planned period: {window['period']}" + (f", {counted(days, 'day')}." if days else ".")
    if not declared:
        return f"{period} The campaign declared no follow-up window."
    is_short = days is None or days < declared
    covers = "does not cover" if is_short else "covers"
    return f"{period} That {covers} the declared window of {counted(declared, 'day')}."


def _count(value: object) -> str:
    """A trial withholds small counts."""
    if isinstance(value, int):
        return f"{value:,}"
    return value if isinstance(value, str) else "withheld"


def _words(name: str) -> str:
    return name.replace("_", " ")
