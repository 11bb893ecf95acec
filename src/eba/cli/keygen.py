"""`eba keygen`."""

from pathlib import Path
from typing import Annotated

import typer

from eba.cli.options import AsJson, flag
from eba.cli.output import show


def keygen(
    file: Annotated[Path, typer.Argument(help="Where the private key is written.")],
    existing: Annotated[
        bool, flag("--existing", "Only print the public key of an existing file.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make a signing key, and print its public key. No file is overwritten.

    Example: eba keygen clinic.key
    """
    from eba.core.signing import load_key, make_key
    from eba.report.parts import Document, Section

    key = load_key(file) if existing else make_key(file)
    lead = [key.public, f"That is the public key, to hand out. Keep {file} to yourself."]
    result = {"file": str(file), "public_key": key.public}
    show(result, Document("", [Section("", [], lead)]), as_json)
