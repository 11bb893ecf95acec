"""From a table to a suite's file: reads the cases, splits them, and quarantines any leakage."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError
from scipy.cluster.hierarchy import DisjointSet

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.files.overwriting import check_output, equal_to, or_force
from eba.files.validation import faults_in
from eba.files.writing import write_text
from eba.tracks.base.near_copies import near_copies
from eba.tracks.forecast.builder.cases import with_unique_ids
from eba.tracks.forecast.builder.effects import effect_cases
from eba.tracks.forecast.builder.options import Kind, Recipe
from eba.tracks.forecast.builder.report import BuildSummary, summarize
from eba.tracks.forecast.builder.responses import response_cases
from eba.tracks.forecast.builder.row_log import RowLog
from eba.tracks.forecast.builder.source import Source
from eba.tracks.forecast.builder.tallies import tally_cases
from eba.tracks.forecast.checks.clusters import names_of
from eba.tracks.forecast.checks.validation import check, with_quarantine
from eba.tracks.forecast.suites.files import is_suite, suite_text
from eba.tracks.forecast.suites.problems import INVALID, Problems, listed
from eba.tracks.forecast.suites.suite import SPLITS, ForecastCase, Split, Suite

USUAL_SHARE = 0.2
LARGEST_BUNDLE = 0.5
"""The largest share of the cases that similar wording may force into one split."""
MOST_ROUNDS = 12

Cases = Sequence[ForecastCase]

_READERS: dict[Kind, Callable[[Source], Iterator[ForecastCase]]] = {
    "responses": response_cases,
    "counts": tally_cases,
    "shares": tally_cases,
    "effects": effect_cases,
}
_TITLES = (
    "The texts come from a table. Titles and descriptions that were written after a study can "
    "give its result away, and no check finds all of that."
)


def build_file(recipe: Recipe, out: Path, force: bool) -> BuildSummary:
    """Write the suite, and give the summary."""
    tables = recipe.table, recipe.questions
    check_output(out, is_suite, force=force, inputs=tables, remedy=or_force())
    source = Source(recipe)
    cases = with_unique_ids(list(_READERS[recipe.kind](source)))
    source.log.refuse_or_skip_faults(recipe.skip_faulty)
    if not cases:
        raise _no_case(source.log)
    suite = _without_leakage(_suite(recipe, cases), recipe.table)
    text = suite_text(suite)
    check_output(out, equal_to(text), force=force, remedy=or_force())
    write_text(out, text)
    return summarize(suite, source, out)


def _suite(recipe: Recipe, cases: list[ForecastCase]) -> Suite:
    splits = (split_by_time if recipe.test_from else split_by_group)(cases, recipe)
    try:
        return Suite(
            name=recipe.name or recipe.table.stem,
            version=recipe.suite_version,
            description=f"Built from a table of {recipe.kind}.",
            cautions=(_TITLES,) if recipe.kind == "effects" and recipe.text else (),
            published_at=recipe.published_at,
            split_by="time" if recipe.test_from else "group",
            cases=tuple(replace(c, split=split) for c, split in zip(cases, splits, strict=True)),
        )
    except ValidationError as error:
        field, cause = next(faults_in(error))
        raise EbaError(f"the suite's {field} {cause}", remedy="Correct its option.") from error


def _without_leakage(suite: Suite, table: Path) -> Suite:
    """Setting cases aside changes what counts as a template, so the check runs until it passes."""
    while problems := check(suite):
        if invalid := [each for each in problems if each.kind == INVALID or not each.cases]:
            raise Problems(invalid, "Change the options that these come from.")
        suite = with_quarantine(suite, problems)
        if not suite.in_split("test"):
            error = EbaError(
                "every test case would be quarantined",
                file=table,
                remedy="Mend the causes below. "
                f"If unrelated texts are alike, use {flag('feature')}.",
            )
            error.details = listed(problems)
            raise error
    return suite


def _no_case(log: RowLog) -> EbaError:
    error = EbaError("no row can become a case", file=log.file, remedy="Check the options.")
    error.details = [f"{log.places(rows, 4)}: {why}" for why, rows in log.left_out.items()]
    return error


def split_by_time(cases: Cases, recipe: Recipe) -> list[Split]:
    starts: dict[Split, object] = {"test": recipe.test_from, "validation": recipe.validation_from}
    splits = [_split_on_date(case, recipe) for case in cases]
    days = [case.outcome_observed_at for case in cases]
    for split in SPLITS:
        if split not in splits and starts.get(split, True):
            raise EbaError(
                f"no case falls in the {split} split: dates run from {min(days)} to {max(days)}",
                file=recipe.table,
                remedy=f"Choose other dates for {flag('test_from')} and {flag('validation_from')}.",
            )
    return splits


def _split_on_date(case: ForecastCase, recipe: Recipe) -> Split:
    if recipe.test_from and case.outcome_observed_at >= recipe.test_from:
        return "test"
    if recipe.validation_from and case.outcome_observed_at >= recipe.validation_from:
        return "validation"
    return "train"


def split_by_group(cases: Cases, recipe: Recipe) -> list[Split]:
    """Related cases form a bundle, and bundles are assigned in an order that the seed sets."""
    shares, bundles = _shares(recipe), DisjointSet(range(len(cases)))
    for one, other in _sharing(map(names_of, cases)):
        bundles.merge(one, other)

    def tie(pairs: Iterable[tuple[int, int]]) -> int:
        most = max(2, LARGEST_BUNDLE * len(cases))
        return sum(
            bundles.merge(one, other)
            for one, other in pairs
            if bundles.subset_size(one) + bundles.subset_size(other) <= most
        )

    texts = [case.text for case in cases]
    tie(_sharing([text] if text else [] for text in texts))
    splits = _assigned(cases, bundles, shares, recipe.seed)
    # Near-copies are sought across splits only, so each new assignment may reveal more.
    for _ in range(MOST_ROUNDS):
        copies = near_copies(texts, list(map(SPLITS.index, splits)))
        if not tie((copy.first, copy.second) for copy in copies):
            break
        splits = _assigned(cases, bundles, shares, recipe.seed)
    return splits


def _shares(recipe: Recipe) -> dict[Split, float]:
    test = USUAL_SHARE if recipe.test_share is None else recipe.test_share
    validation = recipe.validation_share
    if validation is None:
        validation = min(USUAL_SHARE, (1 - test) / 2)
    if not (test > 0 and validation >= 0 and test + validation <= 1):
        raise EbaError(
            f"{flag('test_share')} must be above 0, {flag('validation_share')} at least 0, "
            "and their sum at most 1",
            remedy="Write 20% as 0.2.",
        )
    return {"test": test, "validation": validation, "train": round(1 - test - validation, 9)}


def _sharing(names: Iterable[Sequence[str]]) -> Iterator[tuple[int, int]]:
    first: dict[str, int] = {}
    for index, own in enumerate(names):
        for name in own:
            yield first.setdefault(name, index), index


def _assigned(
    cases: Cases, bundles: DisjointSet, shares: dict[Split, float], seed: int
) -> list[Split]:
    def rank(bundle: set[int]) -> tuple[bool, str]:
        # A bundle that alone would fill the test split leaves it too few groups for an interval.
        is_large = len(bundle) > shares["test"] * len(cases) / 2
        return is_large, digest([str(seed), min(cases[index].group_id for index in bundle)])

    waiting = sorted(bundles.subsets(), key=rank, reverse=True)
    splits: list[Split] = ["train" if shares["train"] else "test"] * len(cases)
    order: tuple[Split, ...] = ("test", "validation")
    for split in order:
        quota, size = shares[split] * len(cases), 0
        while quota and waiting:
            is_last_for_training = len(waiting) == 1 and shares["train"] > 0
            is_full = size > 0 and size + len(waiting[-1]) / 2 > quota
            if (is_last_for_training or is_full) and (size or split != "test"):
                break
            for index in waiting.pop():
                splits[index], size = split, size + 1
    return splits
