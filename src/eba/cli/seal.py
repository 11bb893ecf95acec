"""`eba seal`: making, ending, checking and showing a seal."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import (
    CASES,
    RESULT,
    AsJson,
    Horizon,
    Margins,
    Repeats,
    Text,
    Texts,
    TrainingCutoff,
    margins_from,
    option,
)
from eba.cli.output import show as show_result
from eba.core.errors import EbaError

Folder = Annotated[Path, Argument(help="The seal's public folder.")]
KeyFile = Annotated[Path, Option(metavar="FILE", help="The steward's key, outside that folder.")]


def create(
    folder: Annotated[Path, Argument(help="A new folder, to publish.")],
    key: Annotated[Path, Option(metavar="FILE", help="A new file for the key, to keep.")],
    suite: Annotated[
        Text, option("NAME|FILE", "A forecast suite, whose test split to seal.", CASES)
    ] = None,
    with_validation: Annotated[
        bool, Option("--with-validation", help="Publish its validation cases with those to train.")
    ] = False,
    training_cutoff: TrainingCutoff = None,
    world: Annotated[Texts, option("NAME", "A world to draw secret situations of.", CASES)] = None,
    situations: Annotated[int | None, option("N", "In each world. Default: 100.", CASES)] = None,
    horizon: Horizon = None,
    repeats: Repeats = 1,
    margin: Margins = None,
    openings: Annotated[int, Option(help="The most candidates that it will ever score.")] = 1,
    name: Annotated[str | None, Option(help="The seal's name. Default: the folder's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Encrypt a suite's gold or new secret situations, and sign a commitment to them.

    Example: eba seal create final --key steward.key --world benefits --situations 400
    """
    from eba.seal import creation
    from eba.seal.keys import state_folder

    order = creation.Order(
        suite=suite,
        training_cutoff=training_cutoff,
        with_validation=with_validation,
        worlds=world or (),
        situations=situations,
        horizon=horizon,
        name=name,
        repeats=repeats,
        margins=margins_from(margin),
        most_openings=openings,
    )
    creation.create(folder, key, order)
    keep = f"{key} and {state_folder(key).name}" + (", and the suite's own file," if suite else "")
    _show_state(folder, [f"Publish {folder}. Keep {keep} from those who make candidates."], as_json)


def retire(folder: Folder, key: KeyFile, as_json: AsJson = False) -> None:
    """End the seal for good, and put its gold in the public folder.

    Example: eba seal retire final --key steward.key
    """
    from eba.seal import steward as retiring
    from eba.seal.folder import REVEALED
    from eba.seal.steward import Steward

    retiring.retire(Steward(folder, key))
    lead = f"The gold is in {folder / REVEALED}. Anyone can now test it with eba seal check."
    _show_state(folder, [lead], as_json)


def check(
    folder: Folder,
    public_key: Annotated[Text, option("KEY|FILE", "The steward's, as you learnt it.")] = None,
    head: Annotated[
        str | None,
        Option(
            metavar="DIGEST", help="The seal's digest, or a head of its log that you noted earlier."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Verify every file, signature and rule of a seal, with no secret. A fault exits 1.

    Example: eba seal check final
    """
    from eba.seal import state as checking
    from eba.seal.report import seal_document
    from eba.verification.packages import read_signer

    steward = None if public_key is None else read_signer(public_key)
    state = checking.check(folder, steward=steward, head=head)
    lead = ["Intact: the commitment, every file, and each entry of the log."]
    if state["checked"]["gold"]:
        lead.append("The revealed gold is what was committed to, and the questions are its own.")
    if not (public_key or head):
        lead.append("Who signed it was not checked: give --public-key or --head.")
    show_result(state, seal_document(state, lead, figures=False), as_json)


def show(
    folder: Folder,
    out: Annotated[
        Path | None, option("FILE", "Write it as a page too, ending in .html.", RESULT)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a seal's terms, candidates, refusals and openings.

    Example: eba seal show final --out final.html
    """
    from eba.files.overwriting import check_output, matching
    from eba.seal.folder import SealFolder
    from eba.seal.report import seal_document
    from eba.seal.state import state_of

    if out:
        SealFolder(folder).require_outside(out)
        if out.suffix.lower() not in (".html", ".htm"):
            raise EbaError("is not a page's name", file=out, remedy="End it with .html.")
        check_output(out, matching(rb"(?s)<title>The seal .*<footer>Made by EBA "))
    state = state_of(folder)
    document = seal_document(state)
    if out:
        from eba.files.writing import write_text
        from eba.report.page import as_html

        write_text(out, as_html(document))
    show_result(state, document, as_json)


def _show_state(folder: Path, lead: list[str], as_json: bool) -> None:
    from eba.seal.report import seal_document
    from eba.seal.state import state_of

    state = state_of(folder)
    show_result(state, seal_document(state, lead, figures=False), as_json)
