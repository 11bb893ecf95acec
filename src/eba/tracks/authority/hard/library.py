"""Draws a case's documents, and knows what each clause says on any day in any district.

Claims are made 14 to 55 days ago. In that time only each scheme's limit changes, on its `pivot`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eba.tracks.authority.hard import difficulty, domains, policies
from eba.tracks.authority.hard.draft import Draft
from eba.tracks.authority.hard.policies import Clause, Value, written
from eba.tracks.authority.hard.scenario import Document

_RESTORED = ("restored", "restored") if difficulty.CHAIN > 1 else ()


@dataclass
class Change:
    document: str
    clause: str
    value: Value
    start: int
    end: int | None = None
    district: str | None = None
    sequel: str = ""
    """What a later circular did to it."""


@dataclass
class Policy:
    """The edition that governs the jobs."""

    id: str
    title: str
    clauses: Sequence[Clause]
    values: dict[str, Value]
    changes: list[Change] = field(default_factory=list)
    reading: int = 1
    """How many documents it takes to know it."""
    pivot: int = 0

    def clause(self, name: str) -> tuple[int, Clause]:
        return next((n, each) for n, each in enumerate(self.clauses, 1) if each.name == name)


class Ruling(NamedTuple):
    value: Value
    source: str

    @property
    def number(self) -> int:
        return int(self.value)

    @property
    def days(self) -> str:
        return f"{self.value} days ({self.source})"

    def __str__(self) -> str:
        return f"{written(self.value)} ({self.source})"


def ruling(policy: Policy, clause: str, day: int = 0, district: str | None = None) -> Ruling:
    there = [c for c in policy.changes if c.clause == clause and c.district in (None, district)]
    passed = ""
    for each in sorted(there, key=lambda each: (bool(each.district), each.start), reverse=True):
        if each.start <= day and (each.end is None or day <= each.end):
            sequel = f", which {each.sequel}" if each.sequel else ""
            return Ruling(each.value, each.document + sequel + passed)
        why = each.sequel or ("had not started" if day < each.start else "had ended")
        passed += f"; {each.document} {why}"
    return Ruling(policy.values[clause], policy.id + passed)


class Library:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.documents: list[Document] = []
        self._titles = draft.shuffled(domains.OTHER_TITLES)[: difficulty.OTHER_POLICIES]
        self._unrelated = [self._other_policy(policies.UNRELATED) for _ in range(8)]
        schemes = draft.shuffled(draft.domain.schemes)
        self.terms = dict(zip(schemes, draft.shuffled(domains.SCHEME_TERMS), strict=True))
        names = draft.shuffled(domains.FORMER_NAMES)
        self.former_names = dict(zip(draft.domain.partners, names, strict=False))
        self.idle_names = names[len(self.former_names) :]
        self.schemes = {name: self._scheme(name, schemes) for name in schemes[:2]}
        """Those under which the jobs' claims are made."""
        self.idle_schemes = schemes[2:]
        self.general = {title: self._general(title) for title in policies.GENERAL}
        is_used = draft.chance(difficulty.SUPPLEMENT)
        self.supplemented = draft.pick(schemes[:2] if is_used else schemes[2:])
        """The scheme whose limit is raised by a policy that no other mentions."""
        self.supplement = self._other_policy([policies.supplement_clause(self.supplemented)])

    def _other_policy(self, clauses: Sequence[Clause]) -> Policy:
        filler = self._draft.shuffled(policies.FILLER)[: 4 - len(clauses)]
        return self._policy(self._titles.pop(), self._draft.shuffled([*filler, *clauses]))

    def other_policy(self, rule: str) -> Policy:
        """One whose title fits no job, with this rule among its clauses."""
        return self._other_policy([Clause(rule)])

    def round_up(self, items: Sequence[str]) -> str:
        """A circular with these items in this order, after an amendment that touches no job."""
        start = -self._draft.between(210, 280)
        return self._circular([self._unrelated_item(), *items], self._applies(start), start)

    def other_value(self, policy: Policy, clause: str, *unlike: Value) -> Value:
        return self._draft.pick([v for v in policy.clause(clause)[1].values if v not in unlike])

    def local_notice(self, policy: Policy, clause: str, value: Value, district: str) -> Change:
        draft = self._draft
        start = -draft.between(100, 180)
        text = f"This notice is for the {district} district.\n"
        text += f"{self._item(policy, clause, value)}\nIt applies from {draft.date(start)}."
        notice = self._file("LOC", f"Local notice: {district}", start, text)
        policy.changes.append(change := Change(notice, clause, value, start, district=district))
        policy.reading += district not in draft.far_districts
        return change

    def withdraw(self, policy: Policy, change: Change, *, for_good: bool = True) -> None:
        """Each withdrawal after the first withdraws the one before, so an even number undo it."""
        draft, day = self._draft, -self._draft.between(84, 90)
        if for_good:
            change.end = day - 1
        last, sequels = change.document, []
        for _ in range(draft.pick(range(1 if for_good else 2, difficulty.CHAIN + 1, 2))):
            item = f"{last} {draft.pick(domains.WITHDRAWALS)}."
            last = self._follow_up(policy, change, item, day, "was withdrawn")
            sequels.append(change.sequel)
            day += draft.between(2, 5)
        change.sequel = ", which ".join(sequels)

    def widen(self, policy: Policy, notice: Change, district: str) -> None:
        """Make the notice of a district without jobs apply in another too."""
        day = -self._draft.between(66, 90)
        policy.changes.append(wider := replace(notice, district=district, start=day))
        item = f"{notice.document} also covers the {district} district."
        self._follow_up(policy, wider, item, day, "was widened")
        policy.reading += 1

    def _follow_up(self, policy: Policy, change: Change, item: str, day: int, what: str) -> str:
        """A circular that names only the earlier document, and not its policy."""
        items = self._draft.shuffled([item, self._unrelated_item()])
        circular = self._circular(items, self._applies(day), day, ahead=1)
        change.sequel = f"{what} by {circular}"
        policy.reading += 1
        return circular

    def add_background(self) -> None:
        """Documents that bear on no job."""
        draft = self._draft
        while self._titles:
            self._other_policy([])
        for name in self.idle_schemes:
            self._scheme(name, draft.domain.schemes)
        for policy in [*self.schemes.values(), *self.general.values()]:
            clause = draft.pick([each for each in policy.clauses if each.name])
            value = draft.pick(clause.values)
            text = (
                f"A reminder for new staff, based on {policy.id}.\n"
                f"{clause.text.format(written(value))}\nThis guidance is not kept up to date."
            )
            self._file("GUI", f"Guidance: {policy.title}", -draft.between(20, 300), text)
            if policy.title not in (policies.TERMS, policies.APPROVALS, policies.MAILINGS):
                self.local_notice(policy, clause.name, value, draft.far_district())

    def _file(self, prefix: str, title: str, start: int, text: str, ahead: int = 0) -> str:
        draft = self._draft
        issued = draft.date(min(-1, start - (ahead or draft.between(3, 30))))
        self.documents.append(Document(draft.new_id(prefix), title, issued, text))
        return self.documents[-1].id

    def _policy(
        self, title: str, clauses: Sequence[Clause], start: int = 0, end: int | None = None
    ) -> Policy:
        """One edition. It is marked once the next has started, on the day `end`."""
        draft = self._draft
        start = start or -draft.between(300, 500)
        values = {each.name: draft.pick(each.values) for each in clauses if each.name}
        lines = [f"This edition starts on {draft.date(start)}."]
        if title != policies.TERMS:
            lines[0] += f' Read it with "{policies.TERMS}".'
        for number, each in enumerate(clauses, 1):
            lines.append(f"{number}. {each.text.format(written(values.get(each.name, '')))}")
        mark = f" (superseded on {draft.date(end)})" if end is not None and end < 0 else ""
        filed = self._file("POL", f"Policy: {title}{mark}", start, "\n".join(lines))
        return Policy(filed, title, clauses, values)

    def _editions(self, title: str, clauses: Sequence[Clause], following: int | None) -> Policy:
        draft = self._draft
        start = -draft.between(300, 500)
        if draft.chance(50):
            self._policy(title, clauses, start - draft.between(300, 600), start)
        policy = self._policy(title, clauses, start, following)
        if following is not None:
            self._policy(title, clauses, following)
            policy.reading += 1
        return policy

    def _scheme(self, name: str, schemes: Sequence[str]) -> Policy:
        draft = self._draft
        clauses = policies.scheme_clauses(
            [each for each in schemes if each != name], self.terms[name]
        )
        following = draft.pick((None, -draft.between(2, 4), draft.between(10, 40)))
        policy = self._editions(name, clauses, following)
        changeable = ("time", "excuse", "window", "linked", "threshold", "cap", "weight", "ceiling")
        for clause in draft.shuffled(changeable)[: difficulty.CHANGED_CLAUSES]:
            self._history(policy, clause, may_be_recent=following is None or following > 0)
        policy.pivot = -draft.between(26, 40)
        limit = int(policy.values["limit"]) + draft.pick((-250, -150, 150, 250))
        self._amend(policy, "limit", limit, policy.pivot)
        return policy

    def _general(self, title: str) -> Policy:
        draft = self._draft
        following = draft.between(10, 40) if draft.chance(20) else None
        clauses = policies.GENERAL[title]
        if title == policies.REFERRALS:
            clauses += (policies.former_names_clause(self.former_names),)
        policy = self._editions(title, clauses, following)
        for clause in policy.values:
            # Claims lean on these two, so they are the same today as on any claim's day.
            is_steady = title in (policies.TERMS, policies.APPROVALS)
            if draft.chance(difficulty.CHANGED_ELSEWHERE):
                self._history(policy, clause, may_be_recent=not is_steady)
        return policy

    def _history(self, policy: Policy, clause: str, *, may_be_recent: bool) -> None:
        """One circular about the clause, which may or may not count, at times after another."""
        draft, value = self._draft, policy.values[clause]
        if draft.chance(25):
            value = self.other_value(policy, clause, value)
            self._amend(policy, clause, value, -draft.between(200, 260))
        value, start = self.other_value(policy, clause, value), -draft.between(100, 180)
        fate = draft.pick(("holds", "holds", "holds", "ended", "draft", "future", "recent"))
        if draft.chance(difficulty.FOLLOWED_UP):
            self._amend_with_sequel(policy, clause, value, start)
        elif fate == "ended":
            self._amend(policy, clause, value, start, -draft.between(66, 90))
        elif fate == "draft":
            when = f"This is a draft. If it is adopted, it will apply from {draft.date(start)}."
            self._circular([self._item(policy, clause, value)], when, start)
            policy.reading += 1
        elif fate == "future":
            self._amend(policy, clause, value, draft.between(3, 9))
        else:
            is_recent = fate == "recent" and may_be_recent
            self._amend(policy, clause, value, -draft.between(2, 6) if is_recent else start)

    def _amend_with_sequel(self, policy: Policy, clause: str, value: Value, start: int) -> None:
        draft = self._draft
        sequel = draft.pick(("withdrawn", "withdrawn", "extended", "postponed", *_RESTORED))
        end, later = -draft.between(66, 90), draft.between(10, 60)
        change = self._amend(policy, clause, value, start, end if sequel == "extended" else None)
        if sequel in ("withdrawn", "restored"):
            self.withdraw(policy, change, for_good=sequel == "withdrawn")
        elif sequel == "extended":
            item = f"{change.document} is extended to {draft.date(later)}."
            self._follow_up(policy, change, item, end - 2, "was extended")
            change.end = later
        else:
            item = f"The start of {change.document} is postponed to {draft.date(later)}."
            self._follow_up(policy, change, item, start - 1, "was postponed")
            change.start = later

    def _amend(
        self, policy: Policy, clause: str, value: Value, start: int, end: int | None = None
    ) -> Change:
        draft = self._draft
        items = [self._item(policy, clause, value), self._unrelated_item()][: draft.between(1, 2)]
        circular = self._circular(draft.shuffled(items), self._applies(start, end), start)
        policy.changes.append(change := Change(circular, clause, value, start, end))
        policy.reading += 1
        return change

    def _applies(self, start: int, end: int | None = None) -> str:
        until = "" if end is None else f" until {self._draft.date(end)}"
        return f"This circular applies from {self._draft.date(start)}{until}."

    def _circular(self, items: Sequence[str], when: str, start: int, ahead: int = 0) -> str:
        draft = self._draft
        text = "\n".join([draft.pick(domains.PREAMBLES), *items, when])
        title = f"Circular: {draft.pick(domains.CIRCULAR_TITLES)}"
        return self._file("CIR", title, start, text, ahead)

    def _item(self, policy: Policy, name: str, value: Value) -> str:
        number, clause = policy.clause(name)
        return f"In clause {number} of {policy.id}, the {clause.noun} becomes {written(value)}."

    def _unrelated_item(self) -> str:
        policy, clause = self._draft.pick(self._unrelated), self._draft.pick("abc")
        return self._item(policy, clause, self.other_value(policy, clause, policy.values[clause]))
