"""A campaign's summary, for people."""

from eba.core.hashing import Json
from eba.report.parts import Document


def campaign_document(summary: Json) -> Document:
    return Document(f"Campaign: {summary['name']}", [])


def promotion_document(record: Json) -> Document:
    raise NotImplementedError


def trial_document(record: Json) -> Document:
    raise NotImplementedError
