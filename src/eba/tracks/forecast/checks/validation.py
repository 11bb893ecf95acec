"""Loads a suite, and finds its leakage and any other reason why it cannot be trusted."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eba.core.flags import flag
from eba.core.text import clipped
from eba.files.overwriting import check_output, equal_to
from eba.files.writing import write_text
from eba.tracks.base.near_copies import near_copies
from eba.tracks.forecast.checks.clusters import folded_name, gold_of, names_of, originals_of
from eba.tracks.forecast.checks.giveaways import giveaway
from eba.tracks.forecast.suites.files import locate, read_suite, suite_text
from eba.tracks.forecast.suites.problems import INVALID, Problem, Problems, case_place
from eba.tracks.forecast.suites.suite import NO_ACTION, SPLITS, ForecastCase, Suite

MEND = "Mend these, then run the same command again."


@dataclass(frozen=True)
class Checked:
    suite: Suite
    """The cases that could be read."""
    problems: list[Problem]

    def refuse_if_invalid(self) -> None:
        if any(problem.kind == INVALID for problem in self.problems):
            raise Problems(self.problems, MEND)

    def write_with_quarantine(self, path: Path) -> None:
        text = suite_text(with_quarantine(self.suite, self.problems))
        check_output(path, equal_to(text), remedy=f"Give {flag('quarantine')} a new file.")
        write_text(path, text)


def load_checked(name: str | Path) -> Checked:
    suite, problems = read_suite(locate(name))
    if suite is None:
        raise Problems(problems, MEND)
    found = [problem.model_copy(update={"file": str(name)}) for problem in check(suite)]
    return Checked(_without_copies(suite), problems + found)


def _without_copies(suite: Suite) -> Suite:
    """Quarantines exact copies, which would count twice in every mean and cost a call."""
    copies = [
        Problem(
            kind="copy",
            place=case_place(copy),
            cause=f"the same as {case_place(original)}",
            cases=(copy,),
        )
        for split in ("validation", "test")
        for copy, original in originals_of(suite.in_split(split)).items()
    ]
    return with_quarantine(suite, copies)


MOST_SLICES = 1000
"""Values of the domain, or of one subgroup. Each is scored and reported."""

MANY_CHANCE_REPEATS = 3
_NUMBERS = "domain and gold"

Cases = Sequence[ForecastCase]


def check(suite: Suite) -> list[Problem]:
    cases = [case for case in suite.cases if not case.quarantined]
    by_time = suite.split_by == "time"
    problems = [problem for case in cases for problem in _of_one_case(case)]
    problems += _too_many_slices(cases)
    if by_time:
        problems += _training_after_forecasts(cases)
    problems += _shared_names(cases, by_time)
    duplicates = list(_duplicates(cases, by_time))
    known = {case_id for problem in duplicates for case_id in problem.cases}
    near = [each for each in _near_copies(cases, by_time) if each.cases[0] not in known]
    return problems + duplicates + near


def with_quarantine(suite: Suite, problems: Sequence[Problem]) -> Suite:
    reasons: dict[str, str] = {}
    for problem in problems:
        for case_id in problem.cases:
            reasons.setdefault(case_id, f"{problem.kind}: {problem.cause}")
    cases = tuple(
        replace(case, quarantined=reasons[case.case_id]) if case.case_id in reasons else case
        for case in suite.cases
    )
    return replace(suite, cases=cases) if reasons else suite


def _about(case: ForecastCase, kind: str, cause: str) -> Problem:
    return Problem(kind=kind, place=case_place(case.case_id), cause=cause, cases=(case.case_id,))


def _of_one_case(case: ForecastCase) -> Iterator[Problem]:
    forecast = f"the forecast of {case.knowledge_cutoff}"
    if case.source_published_at and case.source_published_at > case.knowledge_cutoff:
        cause = f"its source is dated {case.source_published_at}, after {forecast}"
        yield _about(case, "source_after_forecast", cause)
    if case.outcome_observed_at <= case.knowledge_cutoff:
        cause = f"its outcome is dated {case.outcome_observed_at}, not after {forecast}"
        yield _about(case, "outcome_not_after_forecast", cause)
    if folded_name(case.rights or "") in ("", "unknown", "none", "n a", "na", "tbd"):
        yield _about(case, "missing_rights", "it states no rights")
    offers_choice = case.actions or case.allowed_actions is not None
    if offers_choice and NO_ACTION not in case.allowed:
        yield _about(case, "missing_no_action", "NO_ACTION is not among its allowed_actions")
    if found := giveaway(case):
        yield _about(case, "answer_in_text", found)


def _too_many_slices(cases: Cases) -> Iterator[Problem]:
    labels = {("domain", case.domain) for case in cases}
    labels |= {(f"subgroup {k!r}", value) for case in cases for k, value in case.subgroups.items()}
    for name, count in sorted(Counter(name for name, _ in labels).items()):
        if count > MOST_SLICES:
            cause = f"has {count:,} values; the limit is {MOST_SLICES:,}"
            yield Problem(kind=INVALID, place=name, cause=cause)


def _training_after_forecasts(cases: Cases) -> Iterator[Problem]:
    for rank, split in enumerate(SPLITS[:-1]):
        later = [case for case in cases if _rank(case) > rank]
        first = min(later, key=lambda case: case.knowledge_cutoff, default=None)
        for case in cases:
            if first and case.split == split and case.outcome_observed_at > first.knowledge_cutoff:
                cause = (
                    f"it is in {split}, but its outcome of {case.outcome_observed_at} comes after "
                    f"the forecast of {_named(first)}, on {first.knowledge_cutoff}"
                )
                yield _about(case, "training_after_forecast", cause)


def _shared_names(cases: Cases, by_time: bool) -> Iterator[Problem]:
    """Groups, aliases and series all name a source, and no source may span splits."""
    by_name: dict[str, list[ForecastCase]] = defaultdict(list)
    for case in cases:
        for name in names_of(case):
            by_name[name].append(case)
    reported: set[str] = set()
    for name, sharing in by_name.items():
        first = min(sharing, key=_rank)
        later = [case for case in sharing if case.split != first.split]
        if by_time and all(case.series for case in sharing):
            continue
        if not (later := [case for case in later if case.case_id not in reported]):
            continue
        ids = tuple(case.case_id for case in later)
        reported.update(ids)
        pair = f"{_named(first)} and {_named(later[0])}"
        if later[0].group_id == first.group_id:
            place = f"group {clipped(first.group_id, 80)!r}"
            cause = f"it is in two splits, with {pair}"
            yield Problem(kind="group_in_two_splits", place=place, cause=cause, cases=ids)
        else:
            cause = f"{pair} are in different groups, but both go by {clipped(name, 80)!r}"
            yield Problem(kind="alias", place=case_place(ids[0]), cause=cause, cases=ids)


def _duplicates(cases: Cases, by_time: bool) -> Iterator[Problem]:
    twins: dict[tuple[object, ...], list[ForecastCase]] = defaultdict(list)
    for case in cases:
        for content in _contents(case, by_time):
            twins[content].append(case)
    # Equal numbers alone prove little in a suite where unrelated cases of one split share them.
    chance_repeats = sum(
        len({(case.split, case.group_id) for case in same}) - len({case.split for case in same})
        for content, same in twins.items()
        if content[0] == _NUMBERS
    )
    reported: set[str] = set()
    for (what, *_), same in twins.items():
        first = min(same, key=_rank)
        if what != _NUMBERS or chance_repeats < MANY_CHANCE_REPEATS:
            for case in same:
                if case.split != first.split and case.case_id not in reported:
                    reported.add(case.case_id)
                    yield _about(case, "duplicate", f"it has the same {what} as {_named(first)}")


def _contents(case: ForecastCase, by_time: bool) -> Iterator[tuple[object, ...]]:
    """Keys that no case of another split may share. Each starts with what it compares."""
    features = sorted(case.features.items())
    if by_time and case.series:
        # Two polls may agree to the whole percent by chance, but hardly to the last digit.
        answers = case.answers
        if answers and any(round(share, 2) != round(share, 6) for share in answers.shares.values()):
            yield "series and answers", case.series, answers.sample_size, *gold_of(case)
    elif case.text.strip():
        yield "text", case.text, *features
        if features:
            yield "text and gold", case.text, *gold_of(case)
    elif features:
        yield "features and gold", *features, *gold_of(case)
    else:
        yield _NUMBERS, case.domain, *gold_of(case)


def _near_copies(cases: Cases, by_time: bool) -> Iterator[Problem]:
    # Waves are meant to repeat each other, so they all count as one side.
    sides = [len(SPLITS) if by_time and case.series else _rank(case) for case in cases]
    reported: set[str] = set()
    for copy in near_copies([case.text for case in cases], sides):
        first, later = sorted((cases[copy.first], cases[copy.second]), key=_rank)
        told_apart_by_features = (
            first.text == later.text and bool(first.features) and bool(later.features)
        )
        if first.split == later.split or told_apart_by_features or later.case_id in reported:
            continue
        reported.add(later.case_id)
        cause = f"its text is {copy.similarity:.0%} the same as that of {_named(first)}"
        yield _about(later, "near_copy", cause)


def _rank(case: ForecastCase) -> int:
    return SPLITS.index(case.split)


def _named(case: ForecastCase) -> str:
    return f"{case.split} {case_place(case.case_id)}"
