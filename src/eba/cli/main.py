"""The `eba` command, and how any error reaches the user."""

import errno
import gc
import io
import os
import sys
from typing import NoReturn

from eba.cli import help
from eba.commands.catalog import ENTRIES
from eba.commands.streams import outlive_readers
from eba.core.errors import EbaError, Exit, Stopped
from eba.core.text import describe_exception, printable
from eba.core.version import __version__

_HELP = ("--help", "-h", "help")
_REMEDIES = {
    errno.ENOENT: "Check the path.",
    errno.ENOTDIR: "Check the path: a part of it is a file.",
    errno.EISDIR: "Name a file.",
    errno.EEXIST: "Choose another name.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Check your rights to it."),
}


def main() -> NoReturn:
    outlive_readers()
    # Libraries make many objects as they load, and hardly any garbage. Looking for it at Python's
    # usual rate, and again at exit, slows every short command.
    gc.set_threshold(50_000)
    if sys.argv[1:2] == ["verify"]:
        # Pydantic would read every installed package for plugins, which no check has a use for.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # CPython keeps frames in blocks of 16 kB, and maps a new one at each call across a block's end.
    # In numba's compiler that happens millions of times. One large frame gets a block with room.
    dispatch.__code__ = dispatch.__code__.replace(co_stacksize=2**16)
    code = dispatch(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def dispatch(arguments: list[str]) -> int:
    """Run one command line, and give its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        code = _run(arguments)
        print(end="", flush=True)
        return code
    except EbaError as error:
        failure = error
    except KeyboardInterrupt:
        failure = Stopped("interrupted", remedy="Run the same command again to finish it.")
    except OSError as error:
        failure = _from_the_system(error)
    except Exception as error:
        # Left alone, Python would exit with 1, which here means that a check failed.
        if os.environ.get("EBA_DEBUG"):
            raise
        remedy = "Please report it; EBA_DEBUG=1 shows the traceback."
        failure = EbaError(f"a fault in EBA: {describe_exception(error)}", remedy=remedy)
    print(f"Error: {printable(str(failure))}", file=sys.stderr)
    if "--json" in arguments:
        from eba.files.writing import json_text

        sys.stdout.write(json_text({"error": failure.to_json()}))
    return failure.exit_code


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["help"] and arguments[1:]:
        arguments = [*arguments[1:], "--help"]
    name, *rest = arguments or ["--help"]
    if name in (*_HELP, "--version"):
        print(f"eba {__version__}" if name == "--version" else help.overview())
        return Exit.DONE

    from eba.cli.parsing import command, declaration_of

    if name not in ENTRIES:
        raise help.no_such_command(name)
    group = ENTRIES[name].target
    if isinstance(group, str):
        return command(name).run(rest)
    inner, *rest = rest or ["--help"]
    if inner in _HELP:
        helps = {each: declaration_of(f"{name} {each}").help for each in group}
        print(help.of_group(name, helps))
        return Exit.DONE
    if inner not in group:
        raise help.no_such_command(inner, name)
    return command(f"{name} {inner}").run(rest)


def _from_the_system(error: OSError) -> EbaError:
    cause = error.strerror or str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        remedy = "Free some space, then run the same command again."
        return Stopped(cause, file=error.filename, remedy=remedy)
    remedy = _REMEDIES.get(error.errno or 0, "Mend that, then run the same command again.")
    return EbaError(cause, file=error.filename, remedy=remedy)
