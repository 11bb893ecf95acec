"""`eba keygen`."""

from pathlib import Path
from typing import Annotated

from eba.commands.function import command
from eba.commands.results import Result, sentences
from eba.core.model import Model
from eba.core.options import Argument, Option, Options


class Request(Options):
    file: Annotated[Path, Argument("Where the private key is written.")]
    existing: Annotated[bool, Option("Only print the public key of an existing file.")] = False


class KeyFile(Model):
    file: str
    public_key: str


@command(Request)
def make_key(request: Request) -> Result[KeyFile]:
    """Make a signing key, and print its public key. No file is overwritten.

    Returns: A `Result` with the public key.

    Example: eba keygen clinic.key

    Example: eba.make_key("clinic.key").to_json()["public_key"]
    """
    from eba.core import signing

    file = request.file
    key = signing.load_key(file) if request.existing else signing.make_key(file)
    advice = f"That is the public key, to hand out. Keep {file} to yourself."
    return Result(KeyFile(file=str(file), public_key=key.public), sentences(key.public, advice))
