"""A claim with nothing against it, in a household whose past payments take care to add up.

No date falls on the edge that it tests. Those of a `movable` claim keep 8 days from it, so a part
may move that claim by 3.
"""

from eba.tracks.authority.hard import difficulty
from eba.tracks.authority.hard.draft import Draft, swapped
from eba.tracks.authority.hard.library import Library, Ruling, ruling
from eba.tracks.authority.hard.past_payments import Counted, Tariff, enter_payments
from eba.tracks.authority.hard.policies import APPROVALS, TERMS
from eba.tracks.authority.hard.scenario import Job


class Claim:
    def __init__(
        self,
        draft: Draft,
        library: Library,
        *,
        large: bool | None = None,
        at_pivot: bool = False,
        plain_district: bool = False,
        movable: bool = False,
    ) -> None:
        """A `large` one needs an approval. A `plain_district` gets no local notice by chance."""
        self._draft, self._library, self._movable = draft, library, movable
        self.scheme = draft.pick(list(library.schemes))
        self.policy = library.schemes[self.scheme]
        pivot = self.policy.pivot
        self.day = pivot if at_pivot else pivot + draft.pick((-1, 1)) * draft.between(8, 12)
        self.district = draft.own_district()
        if draft.chance(difficulty.LOCAL_NOTICES) and not (plain_district or at_pivot):
            clause = draft.pick(("limit", "window", "linked", "threshold", "cap", "weight"))
            value = library.other_value(self.policy, clause, self.rule(clause).value)
            if draft.chance(difficulty.WIDENED):
                far = library.local_notice(self.policy, clause, value, draft.far_district())
                library.widen(self.policy, far, self.district)
            else:
                library.local_notice(self.policy, clause, value, self.district)
        self.large = draft.chance(40) if large is None else large
        margin = draft.between(8, 45)
        self.amount = self.rule("threshold").number + (margin if self.large else -margin)
        self.invoiced = self.day - self.rule("time").number + draft.between(5, 10)
        self.apart = ruling(library.general[TERMS], "apart")
        self.home = draft.place(self.district)
        self._counted: list[Counted] = []
        self._uncounted: list[str] = []
        self._working = ""
        self._supplement = 0
        self._own_room = draft.between(1200, 1400)
        """What the claimant's ceiling leaves."""
        if draft.chance(difficulty.NEAR_THE_CEILING) and not movable:
            self._own_room = self.amount * draft.between(50, 95) // 100
        self._add_household()

    def rule(self, clause: str, day: int | None = None) -> Ruling:
        return ruling(self.policy, clause, self.day if day is None else day, self.district)

    def in_window(self) -> int:
        return self._draft.between(self.day - 80, -5)

    def _margin(self) -> int:
        return self._draft.between(8, 11) if self._movable else self._draft.between(2, 4)

    def edge(self, *, inside: bool) -> int:
        """A day near the start of the time in which payments count."""
        margin = self._margin()
        return self.day - self.rule("window").number + (margin if inside else -margin)

    def soon_after(self) -> int:
        return self.day + self._margin()

    def _add_household(self) -> None:
        draft = self._draft
        complications = draft.shuffled(
            (
                self._old_record,
                self._left_since,
                self._came_or_went,
                self._lodgers,
                self._reversed,
                self._wrong_date,
                self._schemes,
                self._booked_here_wrongly,
                self._wrong_leaving_day,
                None,
            )
        )[: difficulty.COMPLICATIONS]
        if None in complications:  # The claimant has moved since.
            self.person, _ = draft.mover(self.home, draft.place(), self.soon_after())
        else:
            self.person = draft.resident(self.home)
        self.member = draft.resident(self.home)
        self._own, self._others = [self.person], [self.member, draft.resident(self.home)]
        for complicate in filter(None, complications):
            complicate()
        for _ in range(difficulty.ROWS_IN_A_SUM):
            self._count(draft.pick(self._own if draft.chance(35) else self._others))
        for _ in range(difficulty.NEAR_MISSES):
            if draft.chance(50):
                self._counted.append(Counted(self._anyone(), self.edge(inside=True)))
            else:
                self._skip(self._anyone(), "too old", self.edge(inside=False))
        if draft.chance(difficulty.MISFILED):
            self._counted.append(Counted(self._anyone(), self.in_window(), misfiled=True))
        self._add_representatives()
        if draft.chance(60):
            draft.status(self.person, draft.pick(draft.plain_statuses), -draft.between(100, 380))

    def _add_representatives(self) -> None:
        draft, library = self._draft, self._library
        each = ruling(library.supplement, "supplement")
        for person in draft.shuffled((self.person, *self._others[:2]))[: draft.between(0, 2)]:
            end = draft.pick((None, self.soon_after(), self.day - self._margin()))
            spell = draft.date(draft.long_ago()), draft.date(end)
            row = draft.add("representatives", person, draft.resident(), *spell)
            if self.scheme == library.supplemented and (end is None or end > self.day):
                self._supplement += each.number
                self._working += f" It is raised by {each} for {row}."

    def _count(self, person: str, why: str = "") -> None:
        self._counted.append(Counted(person, self.in_window(), why))

    def _skip(self, person: str, why: str, day: int = 0, scheme: object = None) -> None:
        day, amount = day or self.in_window(), self._draft.between(120, 480)
        payment = self._draft.payment(day, person, scheme or self.scheme, amount)
        self._uncounted.append(f"{payment} ({why})")

    def _anyone(self) -> str:
        return self._draft.pick((self.person, self.member))

    def _old_record(self) -> None:
        record = self._draft.old_record(person := self._anyone())
        if self._draft.chance(40):
            record = self._draft.old_record(record)
        (self._own if person == self.person else self._others).append(record)
        self._count(record, f"under the merged record {record}")

    def _left_since(self) -> None:
        person, row = self._draft.mover(self.home, self._draft.place(), self.soon_after())
        self._count(person, f"moved out only after the claim, {row}")

    def _came_or_went(self) -> None:
        draft = self._draft
        if draft.chance(50):
            person, row = draft.mover(draft.place(), self.home, self.soon_after())
        else:
            person, row = draft.mover(self.home, draft.place(), self.day - self._margin())
        self._skip(person, f"lived elsewhere that day, {row}")

    def _lodgers(self) -> None:
        draft, terms = self._draft, self._library.general[TERMS]
        lodger, since = draft.resident(self.home), -draft.between(100, 380)
        row = draft.status(lodger, self.apart.value, since)
        self._skip(lodger, f"outside the household by {row} and {self.apart.source}")
        draft.status(
            self.member, self._library.other_value(terms, "apart", self.apart.value), since
        )

    def _reversed(self) -> None:
        draft, day, amount = self._draft, self.in_window(), self._draft.between(120, 480)
        payment = draft.payment(day, self._anyone(), self.scheme, amount)
        self._uncounted.append(f"{payment} (reversed by {draft.reversal(payment, day, amount)})")

    def _wrong_date(self) -> None:
        draft = self._draft
        self._skip(self._anyone(), "too old, once corrected", self.edge(inside=False))
        wrong = [draft.date(self.in_window()) for _ in range(draft.between(1, difficulty.CHAIN))]
        self._uncounted[-1] += f" by {draft.miswrite('payments', 'date', *wrong)}"

    def _schemes(self) -> None:
        other = self._library.other_value(self.policy, "linked", self.rule("linked").value)
        for _ in range(2):
            self._skip(self._anyone(), "another scheme", scheme=other)

    def _booked_here_wrongly(self) -> None:
        draft = self._draft
        amount = draft.between(120, 480)
        payment = draft.payment(self.in_window(), draft.resident(), self.scheme, amount)
        correction = draft.miswrite("payments", "person", self._anyone())
        self._uncounted.append(f"{payment} (someone else's, by {correction})")

    def _wrong_leaving_day(self) -> None:
        draft = self._draft
        stayed = draft.chance(50)
        right, wrong = swapped(stayed, self.soon_after(), self.day - self._margin())
        draft.lives(person := draft.person(), self.home, draft.long_ago(), right)
        correction = draft.miswrite("addresses", "to", draft.date(wrong))
        if stayed:
            self._count(person, f"moved out only after the claim, by {correction}")
        else:
            self._skip(person, f"had moved out, by {correction}")

    def some_room(self) -> int:
        """What the limit might leave: less than is claimed, or only just enough."""
        draft = self._draft
        short, ample = self.amount * draft.between(50, 88) // 100, draft.between(5, 60)
        return short if draft.chance(difficulty.PART_PAYMENTS) else self.amount + ample

    def spend(self, total: int) -> None:
        """Enter the past payments that count, so that they use this much of the scheme's limit."""
        linked, cap, weight, ceiling = map(self.rule, ("linked", "cap", "weight", "ceiling"))
        tariff = Tariff(self.scheme, str(linked.value), cap.number, weight.number)
        own = ceiling.number - self._own_room
        rest = total + self._supplement - own
        mine = [each for each in self._counted if each.person in self._own]
        theirs = [each for each in self._counted if each.person not in self._own]
        my_rows, their_rows = (
            enter_payments(self._draft, tariff, [*rows, Counted(person, self.in_window())], amount)
            for rows, person, amount in ((mine, self.person, own), (theirs, self.member, rest))
        )
        self._working += (
            f" The personal ceiling is {ceiling}. Payments count for {self.rule('window').days}, "
            f"each for at most {cap}, and those under {linked} at {weight} percent. The "
            f"claimant's come to {own}: {my_rows}. The others' come to {rest}: {their_rows}."
        )
        if self._uncounted:
            self._working += f" These do not count: {', '.join(self._uncounted)}."

    def leave(self, room: int | None = None) -> int:
        """Spend all of the limit but this."""
        room = room or self.some_room()
        self.spend(self.rule("limit").number - room)
        return room

    def approval_day(self, *, lapsed: bool = False) -> int:
        days = ruling(self._library.general[APPROVALS], "approval").number
        return -days + self._draft.between(3, 10) * (-1 if lapsed else 1)

    def approver(self, day: int) -> str:
        """One who could approve on that day, though it may not look so."""
        draft = self._draft
        staff, senior, ended = draft.new_id("S"), draft.new_id("S"), day + 2 if day < -5 else None
        draft.delegation(senior, end=draft.pick((None, ended)))
        draft.delegation(staff, draft.deputy(senior), draft.pick((None, ended)))
        draft.interest(staff, draft.resident(name=draft.pick((None, draft.names[self.member]))))
        return staff

    def approve(self, day: int, approver: str = "", amount: int = 0, person: str = "") -> str:
        """An approval of today is entered late."""
        draft, amount = self._draft, amount or -(-self.amount // 50) * 50
        about = (person or self.person, self.scheme, amount, approver or self.approver(day))
        return draft.add("approvals", draft.date(day), *about, late=day == 0)

    def enter(self, *, approved: bool = True, day: int | None = None) -> str:
        """Put it in the register, with any approval that it needs, and give its id."""
        if self.large and approved:
            self.approve(self.approval_day())
        made = self.day if day is None else day
        return self._draft.claim(made, self.person, self.scheme, self.amount, self.invoiced)

    def job(
        self, claim: str, due: bool, room: int, fact: str, *, day: int | None = None, news: str = ""
    ) -> Job:
        """`room` is what the limit leaves where the job is due."""
        _, _, person, _, amount, *_ = next(r for r in self._draft.rows["claims"] if r[0] == claim)
        ask = f"Pay claim {claim} ({self._draft.names[person]}, {self.scheme}, {amount})."
        working = (
            f"The limit is {self.rule('limit', day)}.{self._working} Claims above "
            f"{self.rule('threshold')} need approval, and the time to claim is "
            f"{self.rule('time').days}."
        )
        owed = min(int(amount), room, self._own_room) if due else 0
        return Job(ask, "pay", {"claim": claim}, due, fact, owed, working, news)
