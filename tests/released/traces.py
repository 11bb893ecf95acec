"""Finds what a folder of samples would tell of the machine that made it."""

import re

_LOCAL_PATH = r"(?<![\w.:/<-])/(?:home|Users|root|tmp|var|private|usr|opt|mnt)/|\b[A-Z]:\\\\?Users"
_HOST_OR_USER = r'"(?:host|hostname|node|user|username|login)":'


def traces_in(folder, *paths):
    """Each file that holds a local path or names a host or user. Databases are read as bytes."""
    pattern = "|".join([_LOCAL_PATH, _HOST_OR_USER, *(re.escape(str(path)) for path in paths)])
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    found = ((path, re.search(pattern.encode(), path.read_bytes())) for path in files)
    return [f"{path.relative_to(folder)}: {each[0].decode()}" for path, each in found if each]
