"""A person's patches, one a file and one a round."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.files.decoding import read_text
from eba.files.documents import json_error, parse_toml, unless_later
from eba.improve.patches.patch import why_malformed
from eba.improve.proposers.briefing import Briefing
from eba.improve.proposers.contract import Proposal, Proposer, as_raw, with_repeats

_ENDINGS = (".toml", ".json")
_EXAMPLE = 'A patch in TOML has two lines, such as target = "param.limit" and value = 3.'
_CHANGE = re.compile(r"""^[ \t]*["']?(target|value|append|replace)["']?[ \t]*=(.*)""", re.MULTILINE)


class FileProposer(Proposer):
    kind = "file"
    exhausted = "Every patch file has been tried."
    is_a_person = True

    def __init__(self, paths: Sequence[Path]) -> None:
        """All are read at once, so that a broken file costs no round."""
        files = [file for path in paths for file in _files_in(path)]
        self._proposals = [Proposal(read_patch_file(file), file=file) for file in files]

    def propose(self, briefing: Briefing) -> Proposal | None:
        # By content, so that files may be added or renamed between two sittings.
        tried = {digest(each.patch) for each in briefing.history}
        return next((each for each in self._proposals if digest(each.raw) not in tried), None)


class ByHand(Proposer):
    """One patch, whether or not it was tried before."""

    kind = "file"
    is_a_person = True

    def __init__(self, file: Path) -> None:
        self.proposal = Proposal(read_patch_file(file), file=file)

    def propose(self, briefing: Briefing) -> Proposal:
        return self.proposal


def read_patch_file(path: Path) -> Json:
    """A slip in writing it is an `EbaError`. What it asks for is judged in its round."""
    text = read_text(path)
    # A patch that was copied from a chat comes in a code fence.
    text = re.sub(r"\A\s*```\w*(.*)```\s*\Z", r"\1", text, flags=re.DOTALL)
    is_json = path.suffix.lower() == ".json" or re.match(r"\s*(\{|\[\s*[{\]])", text)
    raw = as_raw(_from_json(text, path) if is_json else _from_toml(text, path))
    if why := why_malformed(unless_later(raw, path)):
        raise EbaError(f"is not a patch: {why}", file=path, remedy=_EXAMPLE)
    return raw


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        each
        for each in path.iterdir()
        if each.suffix.lower() in _ENDINGS and each.is_file() and each.name[0] not in ".~"
    ]
    return sorted(files, key=_natural_order)


def _natural_order(path: Path) -> tuple[list[str], str]:
    """2.toml comes before 10.toml."""
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [part.zfill(30) if place % 2 else part for place, part in enumerate(parts)], path.name


def _from_json(text: str, path: Path) -> list[Any]:
    decoder, documents, end = json.JSONDecoder(object_pairs_hook=with_repeats), [], 0
    try:
        while rest := text[end:].lstrip(" \t\r\n,"):
            document, end = decoder.raw_decode(text, len(text) - len(rest))
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise json_error(error, text, path, allow_nan=True) from error
    return documents


def _from_toml(text: str, path: Path) -> Any:
    text = re.sub(r"\r\n?", "\n", text)
    try:
        document = parse_toml(text, path)
    except (ValueError, RecursionError) as error:
        is_repeated = re.match("Cannot (overwrite a value|declare .* twice)", str(error))
        if is_repeated and (both := _one_below_another(text)):
            return both
        remedy = f"Text needs straight double quotes. {_EXAMPLE}"
        raise EbaError(f"is not valid TOML: {error}", file=path, remedy=remedy) from error
    # People head a patch with [patch], and several with [[patch]].
    is_headed = len(document) == 1 and next(iter(document)) in ("patch", "patches")
    return next(iter(document.values())) if is_headed else document


def _one_below_another(text: str) -> list[Json] | None:
    """Two patches in one file, which to TOML is a key that stands twice."""
    lines = _CHANGE.findall(text)
    keys = [key for key, _ in lines]
    return (
        [{key: written.strip()} for key, written in lines] if len(set(keys)) < len(keys) else None
    )
