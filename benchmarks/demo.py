"""`eba demo` with nothing compiled, on all cores and on one; and then again, on one."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from timing import EBA, Row, keep_to_one_core, usage_of


def rows(scale: float) -> Iterator[Row]:
    with TemporaryDirectory() as folder:

        def seconds(out: str, cache: str) -> float:
            command = [*EBA, "demo", "--out", out]
            return usage_of(command, folder, NUMBA_CACHE_DIR=f"{folder}/{cache}").seconds

        on_all = seconds("all", "cache of all")
        keep_to_one_core()
        first, second = seconds("first", "cache"), seconds("second", "cache")
    yield Row("eba demo, compiled", second, "s", ("under", 60))
    yield Row("The first demo, on one core: time, against a compiled one", first / second, "times")
    yield Row("The first demo, on all cores: time, against it", on_all / second, "times")
