"""`eba demo` on one core: with nothing compiled, and then again."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from timing import EBA, Row, keep_to_one_core, usage_of


def rows(scale: float) -> Iterator[Row]:
    keep_to_one_core()
    with TemporaryDirectory() as folder:
        first, second = (
            usage_of([*EBA, "demo", "--out", name], folder, NUMBA_CACHE_DIR=f"{folder}/compiled")
            for name in ("first", "second")
        )
    yield Row("eba demo, compiled", second.seconds, "s", ("under", 60))
    yield Row("eba demo, first compilation included", first.seconds, "s")
