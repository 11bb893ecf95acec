"""Reads the public key that a user names, as text or as a file."""

from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.signing import public_key
from eba.files.decoding import read_text


def read_public_key(given: str) -> str:
    """From a public key, or from a file that holds one, such as what `eba keygen` printed."""
    if key := public_key(given):
        return key
    remedy = "Give the line that eba keygen printed, ed25519:..., or a file that holds it."
    try:
        text = read_text(Path(given))
    except EbaError as error:
        raise EbaError(
            f"{flag('public_key')} is no key, and as a file it {error.cause}", remedy=remedy
        ) from None
    if "PRIVATE KEY" in text:
        remedy = "Print its public key with eba keygen FILE --existing."
        raise EbaError("is a private key", file=given, remedy=remedy)
    found = {public_key(word.strip('",')) for word in text.split()} - {None}
    if len(found) != 1:
        raise EbaError("does not hold exactly one public key", file=given, remedy=remedy)
    return str(found.pop())
