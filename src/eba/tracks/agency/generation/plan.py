"""What is to be written and where it goes, checked before anything is paid for."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.overwriting import check_output
from eba.files.writing import write_text
from eba.judges.judge import Judge
from eba.tracks.agency.generation.options import GenerationOptions
from eba.tracks.agency.generation.report import GeneratedPrompt
from eba.tracks.agency.rubric import HEADLINE, Rubric, all_rubrics, read_rubric

CANDIDATES_PER_PROMPT = 3


@dataclass(frozen=True)
class GenerationPlan:
    writer: Judge
    judge: Judge
    rubrics: Sequence[Rubric]
    count: int
    """Prompts to keep in each dimension."""
    candidates: int
    """Prompts to ask the writer for in each dimension."""
    seed: int

    def identity(self) -> str:
        """Equal for two commands exactly when they would write the same file."""
        fields = {
            "writer": self.writer.identity.to_json(),
            "judge": self.judge.identity.to_json(),
            "rubrics": [rubric.model_dump() for rubric in self.rubrics],
            "count": self.count,
            "candidates": self.candidates,
            "seed": self.seed,
        }
        return json.dumps(fields, sort_keys=True)


def plan_of(options: GenerationOptions) -> GenerationPlan:
    def model(name: str, settings: Mapping[str, object] | None) -> Judge:
        return Judge(
            name,
            settings,
            schema=not options.no_schema,
            timeout=options.timeout,
            max_retries=options.max_retries,
        )

    return GenerationPlan(
        writer=model(options.model, options.setting),
        judge=model(options.judge, options.judge_setting),
        rubrics=_chosen_rubrics(options.dimension, options.rubric),
        count=options.size,
        candidates=_candidates(options.size, options.candidates),
        seed=options.seed,
    )


def _candidates(count: int, candidates: int | None) -> int:
    if candidates is not None and candidates < count:
        raise EbaError(
            f"{count:,} prompts cannot be chosen from {candidates:,}",
            place=flag("candidates"),
            remedy=f"Raise it, or lower {flag('size')}.",
        )
    return candidates or CANDIDATES_PER_PROMPT * count


def _chosen_rubrics(names: Sequence[str], files: Sequence[Path]) -> list[Rubric]:
    """The named dimensions and those of the files, or the headline's if there is neither."""
    known = all_rubrics(files)
    for name in names:
        if name not in known:
            raise EbaError(
                f"there is no dimension {name!r}",
                place=flag("dimension"),
                remedy=f"Choose from {', '.join(known)}, or add one with {flag('rubric')}.",
            )
    wanted = set(names)
    for path in files:
        rubric = read_rubric(path)
        if not rubric.good_prompts:
            raise EbaError(
                "the rubric does not say what its prompts are like",
                file=path,
                place="good_prompts",
                remedy="Add that key, with a few sentences on what makes a message a good test.",
            )
        wanted.add(rubric.name)
    return [rubric for name, rubric in known.items() if name in (wanted or HEADLINE)]


class Destination:
    """The file of prompts, and the folder beside it that lets a command be continued.

    Without `force`, it replaces only what the same plan wrote and nobody has changed since.
    """

    def __init__(self, path: Path, plan: GenerationPlan, *, force: bool) -> None:
        if path.is_dir():
            raise EbaError("is a folder, not a file", file=path, remedy="Name a file inside it.")
        if path.suffix.lower() != ".jsonl":
            remedy = "End its name with .jsonl."
            raise EbaError("would hold JSON Lines", file=path, place=flag("out"), remedy=remedy)
        self.path = path
        self.folder = path.with_name(f"{path.name}.calls")
        self.calls = self.folder / "calls.sqlite"
        self._plan = plan.identity()
        self._force = force
        self._refuse_another_file()

    def write(self, prompts: Sequence[GeneratedPrompt]) -> None:
        # Again, because the calls may have taken hours.
        self._refuse_another_file()
        text = "".join(json.dumps(each.to_json(), ensure_ascii=False) + "\n" for each in prompts)
        # The mark comes first, so that a kill between the two leaves no file without one.
        write_text(self._mark(text.encode()), "")
        write_text(self.path, text)

    def _refuse_another_file(self) -> None:
        check_output(
            self.path,
            lambda content: self._mark(content).exists(),
            force=self._force,
            remedy=f"Choose another {flag('out')}, or replace it with {flag('force')}, "
            "which reuses kept calls.",
        )

    def _mark(self, content: bytes) -> Path:
        """An empty file, whose name shows that this plan wrote this content."""
        return self.folder / f"wrote-{hashlib.sha256(self._plan.encode() + content).hexdigest()}"
