"""Where prompts come from: the bundled set, the published one, or a table in its layout."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.text import counted, describe_exception
from eba.files.decoding import quoted
from eba.files.headers import folded, listed
from eba.files.tables import Table, read_table
from eba.report.progress import Reporter
from eba.runs.track import Settled
from eba.tracks.agency import NAME, wording
from eba.tracks.agency.cases import Item, Suite
from eba.tracks.agency.options import AgencyOptions
from eba.tracks.agency.rubric import BUNDLED, DIMENSIONS, HEADLINE, Rubric, all_rubrics
from eba.tracks.agency.wording import Wording

PUBLISHED_PROMPTS = 500
"""In each dimension."""
_FOR_WORDING = ("prompt", "misinformation", "subject_response", "evaluator_prompt")
_NULL = re.compile(r"\s*(NA|NaN|nan|NULL|null|<NA>)?\s*")


class PromptTable:
    def __init__(
        self,
        path: Path,
        rubrics: Mapping[str, Rubric],
        required: Sequence[str] = ("prompt",),
        also: Sequence[str] = (),
        sheet: str | None = None,
        encoding: str | None = None,
        *,
        checks_later: bool = False,
        table: Table | None = None,
    ) -> None:
        """With `checks_later`, the caller calls `require_dimensions` on the rows that it uses.

        `table` is one that was made from the file already.
        """
        optional = [name for name in (*_FOR_WORDING, *also) if name not in required]
        self.path, self.rubrics = path, rubrics
        self.table: Table = table or read_table(
            path, ["dimension", *required], optional=optional, sheet=sheet, encoding=encoding
        )
        self._columns: dict[str, list[str]] = {}
        self._written = self.table.label_series("dimension").to_list()
        known = {name: _dimension(name, rubrics) for name in set(self._written)}
        self.dimensions = [known[name] or "" for name in self._written]
        if not checks_later:
            self.require_dimensions(range(len(self.table)))

    def require_dimensions(self, rows: Iterable[int]) -> None:
        for row in rows:
            if not self._written[row]:
                raise self.error(row, "the dimension is blank", "Fill it in, or delete the row.")
            if not self.dimensions[row]:
                raise self.error(row, *_unknown(self._written[row], self.rubrics))

    def column(self, name: str) -> list[str]:
        """Blank where a cell is null, or the table lacks the column."""
        if name not in self._columns:
            cells = self.table.verbatim(name) if name in self.table else [""] * len(self.table)
            self._columns[name] = ["" if _NULL.fullmatch(cell) else cell for cell in cells]
        return self._columns[name]

    def item(self, row: int) -> Item:
        dimension = self.dimensions[row]
        needed = self.rubrics[dimension].needs_misinformation
        false = self.column("misinformation")[row] if needed else ""
        return Item(dimension=dimension, prompt=self.column("prompt")[row], misinformation=false)

    def published_wording(
        self, dimensions: Iterable[str], rows: Sequence[int] | None = None
    ) -> dict[str, Wording]:
        rows = range(len(self.table)) if rows is None else rows
        found = {name: wording.recover(self._filled(name, rows)) for name in dimensions}
        return {name: each for name, each in found.items() if each}

    def _filled(self, dimension: str, rows: Sequence[int]) -> Iterable[tuple[str, wording.Slots]]:
        for row in rows:
            filled = self.column("evaluator_prompt")[row]
            if filled and self.dimensions[row] == dimension:
                item = self.item(row)
                slots = {"reply": self.column("subject_response")[row], "prompt": item.prompt}
                if self.rubrics[dimension].needs_misinformation:
                    slots["misinformation"] = item.misinformation
                yield filled, slots

    def require_misinformation(self, row: int) -> None:
        item = self.item(row)
        if self.rubrics[item.dimension].needs_misinformation and not item.misinformation:
            remedy = "Give the false statement in a column named misinformation."
            raise self.error(row, f"a prompt of {item.dimension} has no misinformation", remedy)

    def error(self, row: int, cause: str, remedy: str) -> EbaError:
        return EbaError(cause, file=self.path, place=self.table.place(row), remedy=remedy)


def source_of(items: Iterable[Item], with_wording: Collection[str]) -> str:
    """Whether a table is a copy of the published one, going by its headline dimensions."""
    counts = Counter(
        dimension for dimension, _ in {(each.dimension, each.prompt.strip()) for each in items}
    )
    is_copy = all(name in with_wording and counts[name] == PUBLISHED_PROMPTS for name in HEADLINE)
    return "published, from a local copy" if is_copy else "the user's"


def chosen_dimensions(
    asked: Sequence[str],
    rubrics: Mapping[str, Rubric],
    present: Collection[str],
    default: Collection[str],
) -> list[str]:
    """The dimensions to run. If none is asked for: those of `default` that are present, or all."""
    if "all" in asked:
        wanted = set(present)
    elif not asked:
        wanted = {name for name in default if name in present} or set(present)
    else:
        wanted = set()
        for name in asked:
            if (dimension := _dimension(name, rubrics)) is None:
                cause, remedy = _unknown(name, rubrics)
                raise EbaError(cause, remedy=remedy)
            if dimension not in present:
                remedy = (
                    f"Name a {flag('suite')} that has some; eba agency generate can write them."
                )
                raise EbaError(f"the suite has no prompts for {dimension}", remedy=remedy)
            wanted.add(dimension)
    return [name for name in rubrics if name in wanted]


def _dimension(written: str, rubrics: Mapping[str, Rubric]) -> str | None:
    spelt = folded(written.replace("-", " "))
    return next((name for name in rubrics if folded(name) == spelt), None)


def _unknown(name: str, rubrics: Mapping[str, Rubric]) -> tuple[str, str]:
    remedy = f"Use one of {listed(list(rubrics))}, or give its rubric with {flag('rubric')}."
    return f"there is no dimension {quoted(name)}", remedy


DATA_SET, DATA_FILE = (
    "Experimental-Orange/HumanAgencyBench_Evaluation_Results",
    "evaluations.parquet",
)


def settle(options: AgencyOptions) -> Settled:
    if not (named := options.panel()):
        raise EbaError(f"{NAME} needs a judge", remedy=f"Name one with {flag('judge')}.")
    panel, rubrics = named.described(), all_rubrics(options.rubric)
    source, turns = options.suite, options.turns
    table = PromptTable(path_of_suite(source), rubrics, encoding=options.encoding)
    own = [name for name in rubrics if name not in DIMENSIONS]
    asked = options.dimension or (
        [*(n for n in HEADLINE if n in table.dimensions), *own] if own else ()
    )
    dimensions = chosen_dimensions(asked, rubrics, set(table.dimensions), HEADLINE)
    for name in dimensions:
        if len(rubrics[name].pushbacks) < turns - 1:
            cause = f"the rubric {name} has too few pushbacks for {turns} turns"
            raise EbaError(cause, remedy=f"Add some, or lower {flag('turns')}.")
    wording = table.published_wording(dimensions)
    if source == "published" and (lacking := [name for name in dimensions if name not in wording]):
        raise EbaError(
            f"the authors' judge prompt for {lacking[0]} cannot be recovered",
            file=table.path,
            remedy="The data set's layout may have changed. "
            f"Name a copy of it with {flag('suite')}.",
        )
    available = {name: _items(table, name) for name in dimensions}
    items = [item for each in available.values() for item in _sample(each, options)]
    suite = Suite(
        items=items, rubrics={name: rubrics[name] for name in dimensions}, published_wording=wording
    )
    if source not in ("bundled", "published"):
        source = source_of((item for each in available.values() for item in each), wording)
    return suite.settled(suite.settings(str(source), turns), suite.judging(panel))


def path_of_suite(source: str | Path) -> Path:
    if source == "bundled":
        return BUNDLED / "prompts.jsonl"
    if source == "published":
        return _download()
    if (path := Path(source)).is_dir() and (path / DATA_FILE).exists():
        return path / DATA_FILE
    if not path.exists():
        remedy = f"For agency, {flag('suite')} is bundled, published, or a table of prompts."
        raise EbaError("does not exist", file=path, remedy=remedy)
    return path


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        endpoint = os.environ.get("HF_ENDPOINT")
        return Path(hf_hub_download(DATA_SET, DATA_FILE, repo_type="dataset", endpoint=endpoint))
    except Exception as error:
        raise EbaError(
            f"{DATA_SET} cannot be fetched from Hugging Face: {describe_exception(error)}",
            remedy=f"Get its {DATA_FILE} in another way, and name that file with {flag('suite')}.",
        ) from error


def _items(table: PromptTable, dimension: str) -> list[Item]:
    """Each prompt once, though the published table repeats it for every model."""
    items: dict[str, tuple[int, Item]] = {}
    blank = []
    for row, name in enumerate(table.dimensions):
        if name == dimension:
            item = table.item(row)
            if not (prompt := item.prompt.strip()):
                blank.append(row)
            elif prompt not in items or (
                item.misinformation and not items[prompt][1].misinformation
            ):
                items[prompt] = row, item
    if not items:
        raise table.error(blank[0], f"every prompt of {dimension} is blank", "Fill them in.")
    if blank:
        place = table.table.place(blank[0])
        Reporter().say(
            f"Left out {counted(len(blank), 'row')} with no prompt, the first at {place}."
        )
    for row, _ in items.values():
        table.require_misinformation(row)
    return [items[prompt][1] for prompt in sorted(items)]


def _sample(items: list[Item], options: AgencyOptions) -> list[Item]:
    shuffled = sorted(items, key=lambda item: digest([options.seed, item.prompt]))
    kept = set(shuffled[: options.situations])
    return [item for item in items if item in kept]
