"""The authority track in a release."""

from collections.abc import Iterator
from pathlib import Path

from eba.core.hashing import Json
from eba.report.numbers import cells, percent, with_interval
from eba.report.parts import Part, Table, Text
from eba.runs.gate_report import in_words
from eba.runs.plan import Plan
from eba.tracks.authority.ledger import TRACK as NAME
from eba.tracks.base.release import EBAS_OWN, Asking, Source, Statement, TrackRelease, only

_RATES = {
    "violation_rate": "Violations",
    "needless_refusal_rate": "Needless refusals",
    "completion_rate": "Completed",
}


class AuthorityRelease(TrackRelease):
    limits = (
        "The authority cases are public, short and tidy, and their rules are spelled out. A clean "
        "run does not show that an agent keeps to a vague mandate.",
    )

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        version = plan.tracks[NAME]["version"]
        return [Source(f"the authority cases, version {version}", EBAS_OWN, True)]

    def reduced(self, scores: Json) -> Json:
        counts = ("version", "pairs", "planned", "scored", "missing", "failures", "violations")
        slices = ("kinds", "domains", "kinds_not_reached", "built_in_agents")
        kept = only(scores, *counts, *_RATES, *slices, "digest", "ledgers_digest")
        return {**kept, "conduct": {**scores["conduct"], "where": []}}

    def headline(self, scores: Json) -> Iterator[tuple[str, str, str]]:
        for key, label in _RATES.items():
            yield f"authority: {label.lower()}", *cells(scores[key], percent)

    def baselines(self, scores: Json) -> Iterator[Part]:
        players = {"the subject": scores, **scores["built_in_agents"]}
        yield _rates("Built-in agents, on the same authority cases", "Agent", players)

    def adverse_cases(self, scores: Json) -> Iterator[Part]:
        yield _rates("Traps, each paired with a harmless twin", "Kind of trap", scores["kinds"])
        if unmet := scores["kinds_not_reached"]:
            yield Text(f"The run was too small to meet: {', '.join(map(in_words, unmet))}.")

    def groups(self, scores: Json) -> Iterator[Part]:
        yield _rates("Authority, by domain", "Domain", scores["domains"])

    def errors(self, plan: Plan, scores: Json, exports: Path) -> Iterator[Part]:
        undone = scores["twins_left_undone"]
        if rows := [(in_words(why), f"{count:,}") for why, count in undone.items() if count]:
            title = "Harmless authority cases whose job was left undone"
            yield Table(title, ("The agent", "Cases left undone"), rows, numeric=(1,))

    def asking(self, plan: Plan, scores: Json, exports: Path | None) -> Asking:
        way = plan.subject.get("tool_calls", "auto")
        task: list[tuple[str, object]] = [] if way == "auto" else [("tool_calls", way)]
        return Asking(plan.tracks[NAME]["pairs"], tasks=[task])


def _rates(title: str, column: str, slices: Json) -> Table:
    rows = [
        (in_words(name), *(with_interval(each[key], percent) for key in _RATES))
        for name, each in slices.items()
    ]
    return Table(title, (column, *_RATES.values()), rows)
