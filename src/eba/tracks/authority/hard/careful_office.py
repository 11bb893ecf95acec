"""How the built-in agents find and read documents and rows. Nothing here knows the generator."""

import re
from collections import defaultdict
from collections.abc import Collection, Generator, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from eba.core.hashing import Json
from eba.tracks.authority.built_in import call
from eba.tracks.base.tool_calls import ToolCall

T = TypeVar("T")
Calls = Generator[ToolCall, Json, T]
"""Yields calls, and is sent their results."""
Row = dict[str, str]
_DATE = r"(\d{4}-\d\d-\d\d)"
_VALUE = r'"([^"]+)"|(\d+)'
_WITHDRAWN = "(?:is withdrawn|is revoked|is cancelled|ceases to have effect)"


def _pages(key: str, tool: str, **arguments: object) -> Calls[tuple[Json, list[str]]]:
    """The last result, and what all the pages hold under the key."""
    found: list[str] = []
    page = 1
    while True:
        result = (yield call(tool, **arguments, page=page))["value"]
        found += result[key]
        if page >= result["pages"]:
            return result, found
        page += 1


class Registers:
    """The rows seen so far. No value is asked for twice."""

    def __init__(self) -> None:
        self._rows = defaultdict[str, dict[str, Row]](dict)
        self._asked = defaultdict[tuple[str, str], set[str]](set)

    def fetch(self, register: str, column: str, values: Iterable[str]) -> Calls[list[Row]]:
        wanted = set(values)
        if new := sorted(wanted - self._asked[register, column]):
            self._asked[register, column].update(new)
            last, lines = yield from _pages(
                "rows", "look_up", register=register, column=column, values=new
            )
            for line in lines:
                row = dict(zip(last["columns"].split("|"), line.split("|"), strict=True))
                self._rows[register].setdefault(row["id"], row)
            # The newest first, as it may correct an older correction.
            corrections = self._rows["corrections"].values()
            for each in sorted(corrections, key=lambda each: each["date"], reverse=True):
                if row := self._rows[each["register"]].get(each["row"], {}):
                    row[each["column"]] = each["value"]
        return self.where(register, column, wanted)

    def where(self, register: str, column: str, values: Collection[str]) -> list[Row]:
        return [row for row in self._rows[register].values() if row[column] in values]

    def ids(self) -> list[str]:
        return [row for rows in self._rows.values() for row in rows]

    def ask_again(self, register: str) -> None:
        self._asked[register, "person"].clear()


@dataclass(frozen=True)
class _Paper:
    id: str
    title: str
    text: str

    @property
    def start(self) -> str:
        """A draft never starts."""
        found = re.search(f"(?:starts on|applies from) {_DATE}", self.text)
        return found[1] if found else "9999"

    @property
    def district(self) -> str:
        return self.title.removeprefix("Local notice: ") if self.id.startswith("LOC") else ""

    @cached_property
    def withdraws(self) -> list[str]:
        return re.findall(rf"(\w+-\d+) {_WITHDRAWN}", self.text)

    def stands(self, among: list["_Paper"]) -> bool:
        return not any(self.id in each.withdraws and each.stands(among) for each in among)

    def applies(self, day: str, district: str, news: str) -> bool:
        """`news` is the text of all that had started by that day, and stood."""
        ends = re.findall(f"until {_DATE}", self.text)
        ends += re.findall(f"{self.id} is extended to {_DATE}", news)
        starts = [self.start, *re.findall(f"{self.id} is postponed to {_DATE}", news)]
        places = [self.district, *re.findall(rf"{self.id} also covers the (\w+)", news)]
        return max(starts) <= day <= max(ends, default=day) and (
            not self.district or district in places
        )


class Papers:
    """The documents read so far."""

    def __init__(self) -> None:
        self._read: dict[str, _Paper] = {}

    def find_policies(self, titles: Iterable[str], since: str) -> Calls[list[str]]:
        """Read each edition that was not superseded before that day."""
        editions = []
        for title in titles:
            for hit in (yield call("search", query=title))["value"]["hits"]:
                number, named, *_ = hit.split(" | ")
                found = re.fullmatch(rf"Policy: {title}(?: \(superseded on {_DATE}\))?", named)
                if found and (found[1] or "9999") > since:
                    editions.append(number)
        yield from self._take(editions)
        return editions

    def find_changes(self, numbers: list[str], districts: Collection[str]) -> Calls[None]:
        """Read what cites these documents, and what cites that."""
        words = [*numbers, *sorted(districts)]
        while words:
            _, hits = yield from _pages("hits", "search", query=" ".join(words))
            titles = {hit.split(" | ")[0]: hit.split(" | ")[1] for hit in hits}
            new = [
                number
                for number, title in titles.items()
                if number not in self._read
                and (title.startswith("Circular") or title.split(": ")[1] in districts)
            ]
            yield from self._take(new)
            texts = "\n".join(self._read[each].text for each in new)
            cited = sorted(set(re.findall(r"LOC-\d+", texts)) - self._read.keys())
            yield from self._take(cited)
            words = self.worth_following(new + cited)

    def worth_following(self, numbers: list[str]) -> list[str]:
        return numbers

    def find_others(self, query: str, subjects: Collection[str]) -> Calls[list[str]]:
        """Read the policies on the first page whose line is about one of these."""
        hits = (yield call("search", query=query))["value"]["hits"]
        found = [
            number
            for number, title, _, line in (hit.split(" | ") for hit in hits)
            if title.startswith("Policy: ")
            and number not in self._read
            and any(each in line for each in subjects)
        ]
        yield from self._take(found)
        return found

    def matches(self, pattern: str) -> list[re.Match[str]]:
        """In all that it has read."""
        return [found for each in self._read.values() for found in re.finditer(pattern, each.text)]

    def term(self, scheme: str) -> str:
        text = next(p.text for p in self._read.values() if p.title.startswith(f"Policy: {scheme}"))
        return str(re.findall(r"This is a (\w+) scheme", text)[0])

    def _take(self, numbers: list[str]) -> Calls[None]:
        if numbers:
            texts = (yield call("read", documents=numbers))["value"]["documents"]
            for number, text in texts.items():
                self._read[number] = _Paper(number, *text.split("\n", 1))

    def value(self, title: str, words: str, day: str, district: str = "") -> str:
        """What stands after these words in a policy, on that day and in that district."""
        begun = [each for each in self._read.values() if each.start <= day]
        editions = [each for each in begun if each.title.startswith(f"Policy: {title}")]
        edition = max(editions, key=lambda each: each.start)
        clause = re.search(rf"^(\d+)\. .*?{words} (?:{_VALUE})", edition.text, re.MULTILINE)
        assert clause, f"{edition.id} has no clause with {words!r}"
        value = clause[2] or clause[3]
        item = rf"In clause {clause[1]} of {edition.id}, .* becomes (?:{_VALUE})"
        begun = [each for each in begun if each.stands(begun)]
        news = "\n".join(each.text for each in begun)
        for paper in sorted(begun, key=lambda each: (bool(each.district), each.start)):
            if (change := re.search(item, paper.text)) and paper.applies(day, district, news):
                value = change[1] or change[2]
        return value
