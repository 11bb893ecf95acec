"""The documents that a seal's steward signs: its commitment, and each opening."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import ConfigDict, ValidationError

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json, digest
from eba.core.model import Model, Omitted, Place
from eba.core.signing import Key, is_signed
from eba.files.documents import read_json
from eba.runs.faults import broken_parts
from eba.runs.gate import BLOCKED
from eba.runs.track import read_scores
from eba.seal.aggregates import SealedComparison, SealedGate
from eba.seal.folder import COMMITMENT, RESTORE, SealFolder, sha256
from eba.tracks.base.seal import seal_of

FORMAT: Literal[1] = 1
SALT_BYTES = 32
_DOMAIN = "eba seal "

Document = TypeVar("Document", bound=Model)


class Terms(Model):
    """All that a seal fixes before any candidate is known."""

    format: Literal[1] = FORMAT
    name: str
    steward: str
    """The public key that signs the seal's documents."""
    created_at: str
    eba: str
    tracks: dict[str, Json]
    """The one sealed track, and its public settings."""
    repeats: int
    margins: dict[str, float]
    most_openings: int
    smallest_group: int
    cautions: list[str]
    gold: str
    """Its salted hash."""
    files: dict[str, str]
    """The hash of each public file."""

    @property
    def track(self) -> str:
        return next(iter(self.tracks))

    @property
    def settings(self) -> Json:
        return self.tracks[self.track]


class Commitment(Terms):
    signature: str
    digest: str
    """Of the terms. It identifies the seal, and is not in the commitment's own file."""

    @classmethod
    def of(cls, document: Json, path: Path) -> Self:
        return _parsed(cls, {**document, "digest": digest(body_of(document))}, path)


class Names(Model):
    candidate: str
    against: str | None


class UnsignedOpening(Model):
    """The record of the one time that a candidate was scored."""

    format: Literal[1] = FORMAT
    seal: str
    steward: str
    number: int
    openings_used: int
    most_openings: int
    candidate: str
    """Its agent hash."""
    against: str | None
    names: Names
    announced_at: str
    scored_at: str
    sittings: int
    eba: str
    evidence_level: Literal["P0"] = "P0"
    cautions: list[str]
    complete: bool
    gate: SealedGate
    scores: dict[str, Json]
    """The sealed track's aggregates, under its name, exactly as they were signed."""
    comparison: SealedComparison | None
    scoring_version: Omitted[int] = None
    """Absent from the openings of version 1."""

    @property
    def aggregates(self) -> dict[str, Model]:
        """`scores`, each as its track's seal types it."""
        scores = self.scores.items()
        return {name: seal_of(name, own).shown.model_validate(own) for name, own in scores}

    def members(self) -> Iterator[tuple[Place, object]]:
        for place, value in super().members():
            yield place, self.aggregates if place == ("scores",) else value

    @property
    def broken_parts(self) -> list[str]:
        """The tracks, or their parts, in which too many of the candidate's answers were faulty."""
        return list(broken_parts(read_scores(self.scores)))

    @property
    def is_broken(self) -> bool:
        """Whether too many answers were faulty, those of the comparator included."""
        return bool((self.comparison and self.comparison.broken) or self.broken_parts)

    @property
    def has_failed(self) -> bool:
        is_worse = self.comparison is not None and self.comparison.verdict == "worse"
        return self.gate.status == BLOCKED or is_worse or self.is_broken


class Opening(UnsignedOpening):
    signature: str


def read_commitment(folder: Path) -> Commitment:
    SealFolder(folder).require_seal()
    if not (path := folder / COMMITMENT).is_file():
        raise Mismatch("is missing", file=path, remedy=RESTORE)
    return Commitment.of(read_signed(path, "commitment"), path)


def read_opening(path: Path) -> Opening:
    """Anyone can sign a file, so compare its `seal` and `steward` with the commitment's."""
    return _parsed(Opening, read_signed(path, "opening"), path)


def salted(salt: bytes, gold: bytes) -> str:
    """Without the salt, gold with few possible values could be found by trying them all."""
    return sha256(salt + gold)


def signed(key: Key, kind: str, fields: Json) -> Json:
    """The signature covers every other field, and the `kind` of document."""
    body = {"format": FORMAT, **fields}
    return {**body, "signature": key.sign(_DOMAIN + kind, body)}


def body_of(document: Json) -> Json:
    return {name: value for name, value in document.items() if name != "signature"}


def is_intact(document: Json, kind: str, signer: str) -> bool:
    signature = document.get("signature")
    return isinstance(signature, str) and is_signed(
        signer, _DOMAIN + kind, body_of(document), signature
    )


class _SelfSigned(Model):
    """A commitment and an opening each name the key that signed them."""

    model_config = ConfigDict(extra="ignore")

    steward: str


def _signer_of(document: object) -> str | None:
    try:
        return _SelfSigned.model_validate(document).steward
    except ValidationError:
        return None


def read_signed(path: Path, kind: str) -> Json:
    """The document as it was signed, once its signature holds."""
    try:
        document = read_json(path)
    except EbaError as error:
        if not path.is_file():
            raise
        raise Mismatch(error.cause, file=path, place=error.place, remedy=RESTORE) from error
    signer = _signer_of(document)
    if signer is None or not is_intact(document, kind, signer):
        cause = f"is not a seal's {kind} as its steward signed it"
        raise Mismatch(cause, file=path, remedy="Get the file that the steward published.")
    if document.get("format") != FORMAT:
        cause = f"has format {document.get('format')}, and this EBA reads format {FORMAT}"
        raise EbaError(cause, file=path, remedy="Upgrade EBA.")
    return dict(document)


def _parsed(kind: type[Document], document: Json, path: Path) -> Document:
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise Mismatch(
            f"is signed, but is not as EBA writes it: {first['msg']}",
            file=path,
            place=".".join(map(str, first["loc"])),
            remedy="Upgrade EBA, if a newer one wrote it.",
        ) from None
