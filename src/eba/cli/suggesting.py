"""What a user who mistyped most likely meant."""

from collections.abc import Iterable
from difflib import get_close_matches

from eba.commands.catalog import ENTRIES, addresses
from eba.core.errors import EbaError


def nearest(given: str, known: Iterable[str]) -> str | None:
    known, given = list(known), given.lower()
    begun = [name for name in known if len(given) > 2 and name.startswith(given)]
    return next(
        iter(get_close_matches(given, begun or known, n=1, cutoff=0 if begun else 0.7)), None
    )


def no_such_command(given: str, group: str | None = None) -> EbaError:
    prefix = f"{group} " if group else ""
    see = f"See eba {prefix}--help."
    if given.startswith("-"):
        return EbaError(f"{given} stands where a command belongs", remedy=f"Name one first. {see}")
    meant: dict[str, list[str]] = {} if group else {name: [name] for name in ENTRIES}
    for name in addresses():
        if name.startswith(prefix) and " " in name:
            meant.setdefault(name.split()[-1], []).append(name)
    guess = nearest(given, meant)
    names = " or ".join(f"eba {name}" for name in meant[guess]) if guess else None
    remedy = f"Did you mean {names}? {see}" if names else see
    return EbaError(f"No such command: {prefix}{given}", remedy=remedy)
