"""Digests of a Python agent, so that a changed agent cannot continue another's run."""

import ast
import functools
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from types import CodeType
from typing import Any

_EBA = Path(__file__).resolve().parents[1]
_before_running: dict[str, str] = {}


def files_digest(file: Path, root: Path) -> str:
    return _short(b"\0".join(sorted(own_files(file, root).values())))


def own_files(file: Path, root: Path) -> dict[Path, bytes]:
    """A file, and all that it imports, however indirectly, installed libraries apart."""
    roots = [root, *_own_import_folders()]
    contents: dict[Path, bytes] = {}
    waiting = [file]
    while waiting:
        path = waiting.pop()
        if path not in contents:
            contents[path] = path.read_bytes().replace(b"\r\n", b"\n")
            waiting += _imported_files(contents[path], path.parent, roots)
    return contents


def _own_import_folders() -> list[Path]:
    installed = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    libraries = [Path(folder).resolve() for folder in installed]
    folders = dict.fromkeys(Path(entry).resolve() for entry in sys.path)
    return [each for each in folders if not any(map(each.is_relative_to, libraries))]


def _imported_files(source: bytes, folder: Path, roots: list[Path]) -> list[Path]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []
    stems = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
            stems += [root.joinpath(*name) for name in names for root in _home(name[0], roots)]
        elif isinstance(node, ast.ImportFrom):
            above = [folder.joinpath(*[".."] * (node.level - 1))]
            for base in above if node.level else _home((node.module or "").split(".")[0], roots):
                package = base.joinpath(*(node.module or "").split("."))
                stems += [package, *(package / alias.name for alias in node.names)]
    files = [file for stem in stems for file in (Path(f"{stem}.py"), stem / "__init__.py")]
    found = [file.resolve() for file in files if file.is_file()]
    return [file for file in found if not file.is_relative_to(_EBA)]


def _home(name: str, roots: list[Path]) -> list[Path]:
    """Python takes the first that has the module. A package without `__init__` may be in all."""
    if name == "eba":
        return []
    with_it = (
        r for r in roots if (r / f"{name}.py").is_file() or (r / name / "__init__.py").is_file()
    )
    return list(islice(with_it, 1)) or roots


def object_digest(target: Any) -> str:
    """Of an object's own code, and of the plain data that it holds."""
    now = _short(repr(_described(target)).encode("utf-8", "backslashreplace"))
    return _before_running.get(now, now)


@contextmanager
def same_agent_after(target: Any) -> Iterator[None]:
    """Keeps an object's digest, though the block changes its state, such as a count of calls."""
    before = object_digest(target)
    try:
        yield
    finally:
        _before_running[object_digest(target)] = before


def _described(target: Any) -> object:
    if isinstance(target, functools.partial):
        return _described(target.func), _plain(target.args), _plain(target.keywords.values())
    if inspect.ismethod(target):
        return _described(target.__func__), _described(target.__self__)
    if inspect.isfunction(target):
        values = [*(target.__defaults__ or ()), *(target.__kwdefaults__ or {}).values()]
        with suppress(ValueError):  # A cell may still be empty.
            values += [cell.cell_contents for cell in target.__closure__ or ()]
        values += [target.__globals__.get(name) for name in target.__code__.co_names]
        return _code(target.__code__), _plain(values)
    if inspect.isclass(target):
        members = [
            value
            for kind in target.__mro__
            for name, value in vars(kind).items()
            if not name.startswith("__") or inspect.isfunction(value)
        ]
        return [_described(each) for each in members if inspect.isfunction(each)], _plain(members)
    return _described(type(target)), _plain(getattr(target, "__dict__", {}).values())


def _code(code: CodeType) -> object:
    constants = [
        _code(each) if isinstance(each, CodeType) else _ordered(each) for each in code.co_consts
    ]
    return code.co_code, code.co_names, constants


def _ordered(constant: object) -> object:
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _plain(values: Any, depth: int = 6) -> list[object]:
    plain: list[object] = []
    for value in values:
        if isinstance(value, str | int | float):
            plain.append(value)
        elif isinstance(value, dict | list | tuple) and depth:
            plain.append(_plain(value.items() if isinstance(value, dict) else value, depth - 1))
    return plain


def _short(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
