"""Runs a command for EBA, and kills it and all its descendants when either of them ends.

It runs as a script, with only the standard library: `guard.py LIFELINE COMMAND...`.
LIFELINE is a socket to EBA. The system closes it even if EBA is killed, when no handler would run.
"""

# Importing pathlib would slow every start.
# ruff: noqa: PTH123, PTH208

import os
import select
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36


def main(lifeline: int, command: list[str]) -> None:
    os.set_inheritable(lifeline, False)
    _adopt_orphans()
    signals, on_signal = os.pipe()
    os.set_blocking(on_signal, False)
    signal.set_wakeup_fd(on_signal)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        agent = os.posix_spawnp(
            command[0], command, os.environ, setpgroup=0, setsigdef=ignored_by_python
        )
    except OSError as error:
        os.write(lifeline, f"cannot be started: {error.strerror}".encode())
        return
    # While this process holds the input open, EBA cannot see that the command has closed it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        code = _wait_for(agent, lifeline, signals)
    finally:
        _end_everything(agent)
    if code is not None:
        ending = f"exited with code {code}" if code >= 0 else f"was killed by signal {-code}"
        os.write(lifeline, ending.encode())


def _adopt_orphans() -> None:
    """So that a descendant that leaves the process group can still be found and killed."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _wait_for(agent: int, lifeline: int, signals: int) -> int | None:
    """The command's exit code, or None if it must be stopped."""
    watched = select.poll()
    watched.register(lifeline, select.POLLIN)
    watched.register(signals, select.POLLIN)
    while True:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == agent:
                return os.waitstatus_to_exitcode(ended[1])
        if lifeline in dict(watched.poll()) or set(os.read(signals, 512)) != {signal.SIGCHLD}:
            return None


def _end_everything(agent: int) -> None:
    _kill(-agent)
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for child in _children():
                    _kill(child)
                os.waitpid(-1, 0)
    except ChildProcessError:
        return


def _children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else []):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    children.append(int(name))
        except (OSError, IndexError):
            continue
    return children


def _kill(target: int) -> None:
    try:
        os.kill(target, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
