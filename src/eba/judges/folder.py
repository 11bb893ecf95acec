"""A folder for judges' work outside a run: its plan, its cache of calls and its results."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MEBIBYTE
from eba.core.model import Model
from eba.core.replies import shown
from eba.files.decoding import read_bytes
from eba.files.documents import unless_later
from eba.files.overwriting import check_output
from eba.files.writing import locked, write_json, write_text
from eba.judges.cache import CacheFile, TokensUsed
from eba.judges.judge import Judge, Question
from eba.judges.questions import Answers, Check, ask_all, preflight


class FolderPlan(Model):
    """What a later command must share with the first. Its table may be corrected or extended."""

    format: int


class Provenance(Model):
    folder: str
    answered_by: list[str]
    """The models that the provider says answered."""
    tokens_of_kept_calls: TokensUsed


@dataclass(frozen=True)
class CallsFolder:
    path: Path
    plan: FolderPlan
    kind: ClassVar[str]
    """What the work is called, in messages and in the plan's file name."""
    prefix: ClassVar[str]
    """How a default folder's name begins."""

    @classmethod
    def chosen(cls, out: Path | None, plan: FolderPlan, *sources: str | None) -> Self:
        """`out`, or else a folder named for the plan and its `sources`, such as the servers."""
        key = json.dumps([plan.model_dump(), *sources], sort_keys=True).encode()
        default = Path("eba-runs") / f"{cls.prefix}-{hashlib.sha256(key).hexdigest()[:8]}"
        folder = cls(out or default, plan)
        folder._require_same_plan()
        return folder

    def cache(self) -> CacheFile:
        return CacheFile(self.path / "calls.sqlite")

    @contextmanager
    def answering(
        self,
        questions: Sequence[Question],
        judges: Collection[Judge],
        *,
        concurrency: int | None,
        allow_missing: bool,
        check: Check | None = None,
    ) -> Iterator[tuple[Answers, Provenance]]:
        """Ask what the cache lacks, and hold the folder while the caller writes its results."""
        # Before anything is written, so that an unusable judge leaves no folder behind.
        with self.cache() as cache:
            usages = preflight(questions, judges, cache, allow_missing=allow_missing)
        with locked(self.path):
            self._require_same_plan()
            write_json(self._plan_file, self.plan.to_json())
            with self.cache() as cache:
                for judge, usage in usages:
                    cache.add_other_tokens(judge, usage)
                answers = ask_all(questions, judges, cache, concurrency=concurrency, check=check)
                given = list(answers.given.values())
                tokens = cache.tokens_used(given, [each.identity for each in judges])
            models = sorted({str(answer.usage.model) for answer in given})
            yield (
                answers,
                Provenance(folder=str(self.path), answered_by=models, tokens_of_kept_calls=tokens),
            )

    def write(self, result: Model, verdicts: Iterable[Model]) -> None:
        write_text(self._verdicts_file, (json.dumps(each.to_json()) + "\n" for each in verdicts))
        write_json(self._result_file, result.to_json())

    @property
    def _result_file(self) -> Path:
        return self.path / "result.json"

    @property
    def _verdicts_file(self) -> Path:
        return self.path / "verdicts.jsonl"

    @property
    def _plan_file(self) -> Path:
        return self.path / f"{self.kind}.json"

    def _require_same_plan(self) -> None:
        another = f"Choose another folder with {flag('out')}."
        try:
            if not self._plan_file.exists():
                for taken in (self._result_file, self._verdicts_file):
                    check_output(taken, remedy=another)
                return
        except OSError as error:
            cause = f"cannot be used as a folder: {error.strerror}"
            raise EbaError(cause, file=self.path, remedy=another) from error
        try:
            stored = dict(json.loads(read_bytes(self._plan_file, 16 * MEBIBYTE)))
        except (ValueError, TypeError) as error:
            remedy = f"Restore it. Or else: {another}"
            raise EbaError("is damaged", file=self._plan_file, remedy=remedy) from error
        unless_later(stored, self._plan_file, self.plan.format)
        for name, value in self.plan.to_json().items():
            if stored.get(name) != value:
                raise EbaError(
                    f"the folder holds a {self.kind} with the {name} {shown(stored.get(name))}, "
                    f"not {shown(value)}",
                    file=self.path,
                    remedy=another,
                )
