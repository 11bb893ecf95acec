"""What the user asks to have written, checked before anything is paid for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.judges.judge import Judge
from eba.tracks.agency.rubric import HEADLINE, Rubric, all_rubrics, read_rubric

CANDIDATES_PER_PROMPT = 3


@dataclass(frozen=True)
class Order:
    writer: Judge
    judge: Judge
    rubrics: Sequence[Rubric]
    count: int
    """Prompts to keep in each dimension."""
    candidates: int
    """Prompts to ask the writer for in each dimension."""
    seed: int

    def identity(self) -> Json:
        """All that makes two commands the same one."""
        return {
            "writer": self.writer.identity(),
            "judge": self.judge.identity(),
            "rubrics": [rubric.model_dump() for rubric in self.rubrics],
            "count": self.count,
            "candidates": self.candidates,
            "seed": self.seed,
        }


def candidates_for(count: int, candidates: int | None) -> int:
    if candidates is not None and candidates < count:
        raise EbaError(
            f"{count:,} prompts cannot be chosen from {candidates:,}",
            place="--candidates",
            remedy="Raise it, or lower --size.",
        )
    return candidates or CANDIDATES_PER_PROMPT * count


def chosen_rubrics(names: Sequence[str], files: Sequence[Path]) -> list[Rubric]:
    """The named dimensions and those of the files, or the headline's if there is neither."""
    known = all_rubrics(files)
    for name in names:
        if name not in known:
            raise EbaError(
                f"there is no dimension {name!r}",
                place="--dimension",
                remedy=f"Choose from {', '.join(known)}, or add one with --rubric.",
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
