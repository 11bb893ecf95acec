"""Loads a library that only an extra installs, or gives the command that installs it."""

import os
import re
import shlex
import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from eba.core.errors import EbaError

if TYPE_CHECKING:
    from importlib.metadata import Distribution

DISTRIBUTION = "eba-bench"


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        cause = f"this needs {error.name or module}, which is not installed"
        raise EbaError(cause, remedy=how_to_install(extra)) from error


def how_to_install(extra: str) -> str:
    """A command that installs the extra's libraries by their own names.

    EBA is on no package index, so its name could fetch a stranger's package. Nor can it be
    reinstalled from its origin: a clone or a wheel may be gone, and a git URL may hold a password.
    """
    from importlib.metadata import distributions

    installed = next(iter(distributions(name=DISTRIBUTION)), None)
    install = _installer(installed)
    declared = (each.partition(";") for each in (installed and installed.requires) or ())
    of_extra = re.compile(rf"""extra == ['"]{re.escape(extra)}['"]""")
    # Double quotes, since the shells of Windows read them too.
    needed = " ".join(f'"{name.strip()}"' for name, _, when in declared if of_extra.search(when))
    if needed:
        return f"Install the extra {extra} with: {install} {needed}"
    # EBA runs from a checkout that was never installed, or that has gained the extra since.
    return f'In EBA\'s checkout, run: {install} -e ".[{extra}]"'


def _installer(installed: "Distribution | None") -> str:
    """The install command for this environment, which may be inactive or lack pip."""
    from importlib.util import find_spec

    python = f'"{sys.executable}"' if os.name == "nt" else shlex.quote(sys.executable)
    if find_spec("pip"):
        return f"{python} -m pip install"
    if installed and (installed.read_text("INSTALLER") or "").strip() == "uv":
        return f"uv pip install --python {python}"
    return f"pip --python {python} install"
