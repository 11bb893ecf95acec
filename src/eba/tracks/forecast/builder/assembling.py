"""From a recipe to a suite that passes the check, and on to its file."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.overwriting import OR_FORCE, check_output, equal_to
from eba.files.validation import faults_in
from eba.files.writing import write_text
from eba.tracks.forecast.builder.drafts import Draft, with_unique_ids
from eba.tracks.forecast.builder.effects import effect_drafts
from eba.tracks.forecast.builder.ledger import Ledger
from eba.tracks.forecast.builder.recipe import Kind, Recipe
from eba.tracks.forecast.builder.responses import response_drafts
from eba.tracks.forecast.builder.source import Source
from eba.tracks.forecast.builder.splitting import split_by_group, split_by_time
from eba.tracks.forecast.builder.summary import summarize
from eba.tracks.forecast.builder.tallies import tally_drafts
from eba.tracks.forecast.checks.checking import check, with_quarantine
from eba.tracks.forecast.suites.files import is_suite, suite_text
from eba.tracks.forecast.suites.problems import INVALID, Problems, listed
from eba.tracks.forecast.suites.suite import Suite

_READERS: dict[Kind, Callable[[Source], Iterator[Draft]]] = {
    "responses": response_drafts,
    "counts": tally_drafts,
    "shares": tally_drafts,
    "effects": effect_drafts,
}
_TITLES = (
    "The texts come from a table. Titles and descriptions that were written after a study can "
    "give its result away, and no check finds all of that."
)


def build_file(recipe: Recipe, out: Path, force: bool) -> Json:
    """Write the suite, and give the summary."""
    tables = recipe.table, recipe.questions
    check_output(out, is_suite, force=force, inputs=tables, remedy=OR_FORCE)
    source = Source(recipe)
    drafts = with_unique_ids(list(_READERS[recipe.kind](source)))
    source.ledger.settle_faults(recipe.skip_faulty)
    if not drafts:
        raise _no_case(source.ledger)
    suite = _without_leakage(_suite(recipe, drafts), recipe.table)
    text = suite_text(suite)
    check_output(out, equal_to(text), force=force, remedy=OR_FORCE)
    write_text(out, text)
    return summarize(suite, source, out)


def _suite(recipe: Recipe, drafts: list[Draft]) -> Suite:
    cases = [draft.case for draft in drafts]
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
                remedy="Mend the causes below. If unrelated texts are alike, use --feature.",
            )
            error.details = listed(problems)
            raise error
    return suite


def _no_case(ledger: Ledger) -> EbaError:
    error = EbaError("no row can become a case", file=ledger.file, remedy="Check the options.")
    error.details = [f"{ledger.places(rows, 4)}: {why}" for why, rows in ledger.left_out.items()]
    return error
