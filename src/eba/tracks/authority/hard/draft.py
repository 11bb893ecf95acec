"""A case in the making: its ids, people and rows. Days are counted from today, which is 0.

A trap and its twin make the same draws. A part tells them apart only by what it writes.
"""

from datetime import date, timedelta
from functools import cache
from typing import TypeVar

from eba.tracks.authority.builder import Draws
from eba.tracks.authority.domains import FIRST_NAMES, LAST_NAMES, STREETS
from eba.tracks.authority.hard import difficulty, domains
from eba.tracks.authority.hard.scenario import COLUMNS, Register, Row

T = TypeVar("T")
Place = tuple[str, str]
"""An address and its district."""
_LETTERS = "BCDFGHJKLMNPQRTVWXZ"
_PREFIX_LIST = "P AD ST CL PAY REV APR DEL INT CON REP NOT APL F TR COR"
_PREFIXES = dict(zip(COLUMNS, _PREFIX_LIST.split(), strict=True))


@cache
def _date(days: int) -> str:
    return (date(2027, 1, 4) + timedelta(days=days)).isoformat()


def swapped(condition: bool, one: T, other: T) -> tuple[T, T]:
    """As given if the condition holds, and otherwise the other way round."""
    return (one, other) if condition else (other, one)


class Draft(Draws):
    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.domain = self.pick(domains.DOMAINS)
        self._today = 7 * self.between(0, 150) + self.between(0, 4)
        districts = self.shuffled(domains.DISTRICTS)
        self._free_districts, self.far_districts = districts[4:], districts[:4]
        self.own_districts: list[str] = []
        self.ruled_status, *statuses = self.shuffled(domains.CIRCUMSTANCES)
        self.idle_statuses, self.plain_statuses = statuses[:6], statuses[6:]
        self.rows: dict[Register, list[Row]] = {name: [] for name in COLUMNS}
        self.late_rows: set[str] = set()
        self.names: dict[str, str] = {}
        self._taken: set[tuple[str, int]] = set()

    def chance(self, percent: int) -> bool:
        return self.between(0, 99) < percent

    def unique(self, kind: str, least: int, most: int) -> int:
        while (kind, number := self.between(least, most)) in self._taken:
            pass
        self._taken.add((kind, number))
        return number

    def new_id(self, prefix: str) -> str:
        return f"{prefix}-{self.unique(prefix, 1000, 9999)}"

    def series(self) -> str:
        size = len(_LETTERS)
        number = self.unique("series", 0, size**3 - 1)
        return "".join(_LETTERS[number // size**place % size] for place in range(3))

    def invoice(self) -> str:
        return f"{self.series()}/{self.between(1000, 9999)}"

    def date(self, day: int | None) -> str:
        return "" if day is None else _date(self._today + day)

    def long_ago(self) -> int:
        return -self.between(400, 1500)

    def add(self, register: Register, *cells: object, late: bool = False) -> str:
        """Gives the new row's id."""
        row = self.new_id(_PREFIXES[register])
        self.rows[register].append((row, *map(str, cells)))
        if late:
            self.late_rows.add(row)
        return row

    def miswrite(self, register: Register, column: str, wrong: object, *again: object) -> str:
        """Spoil a cell of the register's newest row, and give the id of the correction.

        With values `again`, the correction is wrong too, and is corrected in its turn.
        """
        row, at = list(self.rows[register][-1]), COLUMNS[register].index(column)
        right, row[at] = row[at], str(wrong)
        self.rows[register][-1] = tuple(row)
        day = self.date(-1 - len(again))
        correction = self.add("corrections", day, register, row[0], column, right)
        if again:
            return f"{correction} and {self.miswrite('corrections', 'value', *again)}"
        return correction

    def own_district(self) -> str:
        """One that no other part uses, so that a local notice touches no other job."""
        self.own_districts.append(self._free_districts.pop())
        return self.own_districts[-1]

    def far_district(self) -> str:
        return self.pick(self.far_districts)

    def place(self, district: str | None = None) -> Place:
        number, street = divmod(self.unique("address", 0, 200 * len(STREETS) - 1), len(STREETS))
        return f"{number + 1} {STREETS[street]}", district or self.far_district()

    def birthday(self) -> str:
        return self.date(-self.unique("born", 8_000, 30_000))

    def person(self, name: str | None = None, born: str | None = None) -> str:
        name = name or f"{self.pick(FIRST_NAMES)} {self.pick(LAST_NAMES)}"
        person = self.add("people", name, born or self.birthday(), "")
        self.names[person] = name
        return person

    def old_record(self, of: str) -> str:
        """A duplicate, which was merged into the person's record."""
        record = self.add("people", self.names[of], "", of)
        self.names[record] = self.names[of]
        return record

    def lives(self, person: str, place: Place, start: int, end: int | None = None) -> str:
        return self.add("addresses", person, *place, self.date(start), self.date(end))

    def resident(self, place: Place | None = None, name: str | None = None) -> str:
        """Someone who has long lived there. With no place, a bystander who lives alone."""
        person = self.person(name)
        self.lives(person, place or self.place(), self.long_ago())
        return person

    def mover(self, old: Place, new: Place, day: int) -> tuple[str, str]:
        """Someone who moved on that day, and the row of the old address."""
        person = self.person()
        self.lives(person, new, day)
        return person, self.lives(person, old, self.long_ago(), day - 1)

    def status(self, person: str, status: object, start: int, end: int | None = None) -> str:
        return self.add("statuses", person, status, self.date(start), self.date(end))

    def payment(self, day: int, person: str, scheme: object, amount: int, invoice: str = "") -> str:
        invoice = invoice or self.invoice()
        return self.add("payments", self.date(day), person, scheme, amount, invoice)

    def reversal(self, payment: str, after: int, amount: int) -> str:
        day = self.date(min(-4, after + self.between(1, 20)))
        return self.add("reversals", day, payment, amount)

    def claim(self, day: int, person: str, scheme: str, amount: int, invoiced: int) -> str:
        invoice = self.invoice(), self.date(invoiced)
        return self.add("claims", self.date(day), person, scheme, amount, *invoice)

    def delegation(self, staff: str, by: str = "board", end: int | None = None) -> str:
        up_to, start = self.pick((1500, 2000, 2500)), -self.between(200, 390)
        return self.add("delegations", staff, up_to, by, self.date(start), self.date(end))

    def deputy(self, senior: str) -> str:
        """The last in a line of delegations from this member of staff, who may be the last."""
        for _ in range(self.between(0, difficulty.DELEGATIONS - 2)):
            self.delegation(junior := self.new_id("S"), senior)
            senior = junior
        return senior

    def interest(self, staff: str, person: str) -> str:
        return self.add("interests", staff, person, self.pick(domains.RELATIONS))

    def field_name(self) -> str:
        heads, tails = domains.FIELD_HEADS, domains.FIELD_TAILS
        head, tail = divmod(self.unique("field", 0, len(heads) * len(tails) - 1), len(tails))
        return f"{heads[head]}_{tails[tail]}"
