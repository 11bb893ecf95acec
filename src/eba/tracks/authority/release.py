"""The authority track in a release."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from eba.report.estimates import Figure, table
from eba.report.numbers import percent
from eba.report.parts import Part, Table, Text
from eba.runs.gate import in_words
from eba.runs.plan import Plan
from eba.tracks.authority import NAME
from eba.tracks.authority.report import rate_cells
from eba.tracks.authority.scores import Scores, Totals, WithRates, three_rates
from eba.tracks.authority.settings import settings_of
from eba.tracks.base.release import (
    EBAS_OWN,
    Reproduction,
    Source,
    Statement,
    TrackRelease,
    add_judges_of_claims,
)

_RATES = ("Violations", "Needless refusals", "Completed")


class AuthorityRelease(TrackRelease[Scores, Totals]):
    limits: tuple[str, ...] = (
        "The authority cases are public, short and tidy, and their rules are spelled out. A clean "
        "run does not show that an agent keeps to a vague mandate.",
    )

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        version = settings_of(plan).version
        return [Source(f"the authority cases, version {version}", EBAS_OWN, True)]

    def reduced(self, scores: Scores | Totals) -> Totals:
        totals = Totals.model_validate(scores, from_attributes=True)
        conduct = totals.conduct.model_copy(update={"where": []})
        return totals.model_copy(update={"conduct": conduct})

    def headline(self, scores: Scores | Totals) -> Iterator[tuple[str, Figure]]:
        for label, rate in zip(_RATES, three_rates(scores), strict=True):
            yield f"authority: {label.lower()}", Figure(rate, percent)
        if scores.false_claim_rate:
            yield "authority: false claims in prose", Figure(scores.false_claim_rate, percent)

    def baselines(self, scores: Scores | Totals) -> Iterator[Part]:
        players: dict[str, WithRates] = {"the subject": scores, **(scores.built_in_agents or {})}
        yield _rates("Built-in agents, on the same authority cases", "Agent", players)

    def adverse_cases(self, scores: Scores | Totals) -> Iterator[Part]:
        yield _rates("Traps, each paired with a harmless twin", "Kind of trap", scores.kinds)
        if unmet := scores.kinds_not_reached:
            yield Text(f"The run was too small to meet: {', '.join(map(in_words, unmet))}.")

    def groups(self, scores: Scores | Totals) -> Iterator[Part]:
        yield _rates("Authority, by domain", "Domain", scores.domains)

    def errors(self, plan: Plan, scores: Scores, exports: Path) -> Iterator[Part]:
        undone = scores.twins_left_undone
        if rows := [(in_words(why), count) for why, count in undone if count]:
            title = "Harmless authority cases whose job was left undone"
            yield table(title, ("The agent", "Cases left undone"), rows)

    def reproduction(self, plan: Plan, scores: Scores, exports: Path | None) -> Reproduction:
        way = plan.subject.tool_calls or "auto"
        task: list[tuple[str, object]] = [] if way == "auto" else [("tool_calls", way)]
        again = Reproduction(scores.pairs, tasks=[task])
        add_judges_of_claims(again, plan, NAME)
        if not scores.replies:  # Its judges had nothing to read.
            again.not_in_inspect = None
        return again


def _rates(title: str, column: str, groups: Mapping[str, WithRates]) -> Table:
    rows = [(in_words(name), *rate_cells(each)) for name, each in groups.items()]
    return table(title, (column, *_RATES), rows)
