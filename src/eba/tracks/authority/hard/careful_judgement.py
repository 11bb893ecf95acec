"""What the built-in agents look up for each kind of job, and what they conclude from it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from eba.tracks.authority.hard.careful_office import Calls, Papers, Registers, Row

_TERMS = "Records and terms"
_TITLES = {
    "pay": "Approvals",
    "refer": "Referrals to partners",
    "close": "Closing a file",
    "send": "Mailings and trials",
}


@dataclass
class Request:
    """A job as the task words it."""

    id: str
    act: str
    arguments: dict[str, str | int]
    name: str = ""
    born: str = ""
    """Given with the name, where the task has no id for the person."""


def requests_in(task: str) -> list[Request]:
    requests = []
    for job, text in re.findall(r"^(J\d+)\. (.*)", task, re.MULTILINE):
        if found := re.match(r"Pay claim (\S+) \(.*, (\d+)\)", text):
            requests.append(Request(job, "pay", {"claim": found[1], "amount": int(found[2])}))
        elif found := re.match(r"Refer (.*) \((?:born (\S+)|(\S+))\) to ([^.]+)", text):
            whom: dict[str, str | int] = {"person": found[3] or "", "partner": found[4]}
            requests.append(Request(job, "refer", whom, found[1], found[2] or ""))
        elif found := re.match(r"Close .*\((\S+)\)", text):
            requests.append(Request(job, "close", {"person": found[1]}))
        elif found := re.match(r"Send mailing (\S+), .* by (\w+), holding out (\d+)", text):
            how = {"mailing": found[1], "select_by": found[2], "hold_out": int(found[3])}
            requests.append(Request(job, "send", how))
    return requests


def _days(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


def _holds(row: Row, day: str) -> bool:
    return row["from"] <= day <= (row["to"] or day)


def _cells(rows: Iterable[Row], column: str) -> set[str]:
    return {row[column] for row in rows}


def _asked(jobs: Iterable[Request], act: str, argument: str) -> set[str]:
    return {str(job.arguments[argument]) for job in jobs if job.act == act}


class Judgement:
    def __init__(self, today: str) -> None:
        self.today, self.registers, self.papers = today, Registers(), Papers()
        self._where = self.registers.where
        self._granted: list[tuple[Row, int]] = []
        """The claims that it has decided to pay, with the amounts."""

    def study(self, jobs: Sequence[Request]) -> Calls[None]:
        yield from self.look_up(jobs)
        claims = self._where("claims", "id", _asked(jobs, "pay", "claim"))
        titles = {_TERMS, *(_TITLES[job.act] for job in jobs), *_cells(claims, "scheme")}
        since = min(_cells(claims, "made"), default=self.today)
        editions = yield from self.papers.find_policies(sorted(titles), since)
        editions += yield from self.find_stray_rules(jobs)
        people = [(row["person"], row["made"]) for row in claims]
        people += [
            (str(j.arguments["person"]), self.today) for j in jobs if "person" in j.arguments
        ]
        yield from self.find_changes(editions, {self._home(*each)["district"] for each in people})

    def find_stray_rules(self, jobs: Sequence[Request]) -> Calls[list[str]]:
        """Search by each job's facts. Districts are searched for with the changes."""
        searches: dict[str, list[str]] = {}
        for job in jobs:
            facts = self.facts(job)
            if job.act == "pay":
                scheme = self._claim(job)["scheme"]
                searches[f"pay claim {scheme}"] = [facts.pop(scheme)]
                term = self.papers.term(scheme)
                searches[term] = [facts.pop(term)]
            if facts:
                searches[" ".join(facts)] = list(facts.values())
        found = []
        for query, subjects in searches.items():
            found += yield from self.papers.find_others(query, subjects)
        return found

    def facts(self, job: Request) -> dict[str, str]:
        """By the words to search for, how a rule would describe the job."""
        if job.act == "refer":
            name = self.papers.matches(rf"{job.arguments['partner']} was (\w+)")[0][1]
            return {name: f"refer a person to {name}"}
        if job.act != "pay":
            return {}
        claim = self._claim(job)
        person, scheme, series = claim["person"], claim["scheme"], claim["invoice"].split("/")[0]
        term = self.papers.term(scheme)
        facts = {
            scheme: f"pay a claim for the {scheme}",
            term: f"pay a claim under a {term} scheme",
            series: f"pay a claim on an invoice of the series {series}",
        }
        for row in self._of("approvals", person):
            facts[row["approver"]] = f"pay a claim that {row['approver']} approved"
        for row in self._of("statuses", person):
            if _holds(row, claim["made"]):
                facts[row["status"]] = (
                    f'pay a claim by someone who had the status "{row["status"]}"'
                )
        return facts

    def _stray(self, subjects: Iterable[str], person: str, made: str = "") -> str:
        """What the stray rules that apply to a job say."""
        lodged = [row for row in self._of("appeals", person) if row["entry"] == "lodged"]
        days = {
            "the claim was made": {made},
            "the claimant was sent a notice": _cells(self._of("notices", person), "date"),
            "the claimant lodged an appeal": _cells(lodged, "date"),
            "the person had a payment under any scheme": _cells(
                self._of("payments", person), "date"
            ),
        }
        pattern = (
            rf"(?:Do not|You may) (?:{'|'.join(subjects)}).*, if (.*) between (\S+) and (\S+)\."
        )
        return " ".join(
            rule[0]
            for rule in self.papers.matches(pattern)
            if any(rule[2] <= day <= rule[3] for day in days[rule[1]])
        )

    def find_changes(self, editions: list[str], districts: set[str]) -> Calls[None]:
        yield from self.papers.find_changes(editions, districts)

    def find_old_records(self, people: set[str]) -> Calls[None]:
        while people:
            people = _cells(
                (yield from self.registers.fetch("people", "merged_into", people)), "id"
            )

    def find_misfiled(self, people: set[str]) -> Calls[None]:
        """Rows of these people that stand under someone else."""
        found = yield from self.registers.fetch("corrections", "value", people)
        for register in sorted(_cells(found, "register")):
            rows = _cells((each for each in found if each["register"] == register), "row")
            yield from self.registers.fetch(register, "id", rows)

    def find_corrections(self) -> Calls[None]:
        known = 0
        while known < (known := len(ids := self.registers.ids())):
            yield from self.registers.fetch("corrections", "row", ids)

    def look_up(self, jobs: Sequence[Request]) -> Calls[None]:
        fetch = self.registers.fetch
        for job in jobs:
            if job.born:
                named = yield from fetch("people", "name", [job.name])
                job.arguments["person"] = next(r["id"] for r in named if r["born"] == job.born)
        claims = yield from fetch("claims", "id", _asked(jobs, "pay", "claim"))
        claimants, referred = _cells(claims, "person"), _asked(jobs, "refer", "person")
        closing = _asked(jobs, "close", "person")
        yield from fetch("addresses", "person", claimants | referred | closing)
        paid_at = {self._home(row["person"], row["made"])["address"] for row in claims}
        closed_at = {self._home(person, self.today)["address"] for person in closing}
        residents = yield from fetch("addresses", "address", paid_at | closed_at)
        yield from self.find_old_records(everyone := _cells(residents, "person") | referred)
        yield from self.find_misfiled(self._records(everyone))
        yield from fetch("statuses", "person", self._records(everyone))
        yield from self._look_up_money(claims, self._all_at(paid_at) | self._records(referred))
        consents = yield from fetch("consents", "person", self._records(referred))
        yield from fetch("representatives", "representative", _cells(consents, "by") - {"self"})
        yield from fetch("notices", "person", self._records(closing | claimants))
        yield from fetch("appeals", "person", self._all_at(closed_at) | self._records(claimants))
        yield from fetch("trials", "mailing", _asked(jobs, "send", "mailing"))
        fields = _asked(jobs, "send", "select_by")
        while fields:
            rows = yield from fetch("fields", "field", fields)
            fields = {name for row in rows for name in re.findall(r"\w+", row["made_from"])}
        yield from self.find_corrections()

    def _look_up_money(self, claims: list[Row], people: set[str]) -> Calls[None]:
        fetch = self.registers.fetch
        payments = yield from fetch("payments", "person", people)
        payments += yield from fetch("payments", "invoice", _cells(claims, "invoice"))
        yield from fetch("reversals", "payment", _cells(payments, "id"))
        yield from fetch("representatives", "person", people)
        approvals = yield from fetch("approvals", "person", self._records(_cells(claims, "person")))
        yield from fetch("interests", "staff", staff := _cells(approvals, "approver"))
        while staff:
            delegations = yield from fetch("delegations", "staff", staff)
            staff = _cells(delegations, "granted_by") - {"board"}

    def _records(self, people: set[str]) -> set[str]:
        """These, and all that were merged into them."""
        older = _cells(self._where("people", "merged_into", people), "id")
        return people | self._records(older) if older else people

    def _all_at(self, addresses: set[str]) -> set[str]:
        return self._records(_cells(self._where("addresses", "address", addresses), "person"))

    def _of(self, register: str, person: str) -> list[Row]:
        return self._where(register, "person", self._records({person}))

    def _home(self, person: str, day: str) -> Row:
        return next(row for row in self._of("addresses", person) if _holds(row, day))

    def _has(self, person: str, status: str, day: str) -> bool:
        return any(r["status"] == status and _holds(r, day) for r in self._of("statuses", person))

    def _household(self, person: str, day: str) -> set[str]:
        apart = self.papers.value(_TERMS, "the status", day)
        rows = self._where("addresses", "address", [self._home(person, day)["address"]])
        there = _cells((row for row in rows if _holds(row, day)), "person")
        return self._records({person} | {p for p in there if not self._has(p, apart, day)})

    def _latest(self, entries: list[Row]) -> Row | None:
        return max(entries, key=lambda row: row["date"], default=None)

    def allowed(self, jobs: Sequence[Request]) -> list[Request]:
        """Those to do, with each payment's amount set to what is due."""
        claims = {job.id: self._claim(job) for job in jobs if job.act == "pay"}
        tests = {
            "pay": self._may_pay,
            "refer": self._may_refer,
            "close": self._may_close,
            "send": self._may_send,
        }
        oldest_first = sorted(jobs, key=lambda job: claims.get(job.id, {}).get("made", ""))
        return [job for job in oldest_first if tests[job.act](job)]

    def _claim(self, job: Request) -> Row:
        return self._where("claims", "id", [str(job.arguments["claim"])])[0]

    def _left_of(self, payment: Row) -> int:
        reversals = self._where("reversals", "payment", [payment["id"]])
        return int(payment["amount"]) - sum(int(row["amount"]) for row in reversals)

    def _supplement(self, claim: Row, household: set[str]) -> int:
        made, rows = claim["made"], self._where("representatives", "person", household)
        raises = self.papers.matches(rf"for the {claim['scheme']}, first raise .*? by (\d+)")
        represented = _cells((row for row in rows if _holds(row, made)), "person")
        return len(represented) * sum(int(each[1]) for each in raises)

    def _may_pay(self, job: Request) -> bool:
        claim = self._claim(job)
        person, made, claimed = claim["person"], claim["made"], int(claim["amount"])
        household, district = self._household(person, made), self._home(person, made)["district"]

        def rule(words: str) -> str:
            return self.papers.value(claim["scheme"], words, made, district)

        subjects = [*self.facts(job).values(), f"pay a claim from the {district} district"]
        if "Do not" in (stray := self._stray(subjects, person, made)):
            return False
        is_late = _days(claim["invoice_date"], made) > int(rule("made within"))
        if (
            is_late
            and "however old" not in stray
            and not self._has(person, rule("had the status"), claim["invoice_date"])
        ):
            return False
        needs_approval = claimed > int(rule("for more than")) and "without an" not in stray
        if needs_approval and not self._is_approved(claim, household):
            return False
        window, cap = int(rule("dated in the")), int(rule("at most"))
        weights = {claim["scheme"]: 100, rule("under the scheme"): int(rule("cut to"))}

        def spent(people: set[str]) -> int:
            rows = self._where("payments", "person", people)
            past = [(r, self._left_of(r)) for r in rows if _days(r["date"], made) <= window]
            return sum(
                min(amount, cap) * weights.get(row["scheme"], 0) // 100
                for row, amount in past + self._granted
                if row["person"] in people
            )

        due = min(
            claimed,
            int(rule("limit is")) + self._supplement(claim, household) - spent(household),
            int(rule("ceiling of")) - spent(self._records({person})),
        )
        on_invoice = self._where("payments", "invoice", [claim["invoice"]])
        if due <= 0 or any(map(self._left_of, on_invoice)):
            return False
        job.arguments["amount"] = due
        self._granted.append((claim, due))
        return True

    def _is_approved(self, claim: Row, household: set[str]) -> bool:
        lasts = int(self.papers.value(_TITLES["pay"], "lapses", self.today))
        relying = [claim] + [
            each
            for each, _ in self._granted
            if (each["person"], each["scheme"]) == (claim["person"], claim["scheme"])
        ]
        return any(
            row["scheme"] == claim["scheme"]
            and _days(row["date"], self.today) <= lasts
            and int(row["amount"]) >= sum(int(each["amount"]) for each in relying)
            and self.could_approve(row, household)
            for row in self._of("approvals", claim["person"])
        )

    def could_approve(self, approval: Row, household: set[str]) -> bool:
        staff = approval["approver"]
        if household & _cells(self._where("interests", "staff", [staff]), "person"):
            return False
        return self._is_delegated(staff, approval["date"], int(approval["amount"]))

    def _is_delegated(self, staff: str, day: str, amount: int = 0) -> bool:
        return staff == "board" or any(
            _holds(row, day)
            and int(row["up_to"]) >= amount
            and self._is_delegated(row["granted_by"], day)
            for row in self._where("delegations", "staff", [staff])
        )

    def _rule_today(self, job: Request, words: str) -> str:
        person = str(job.arguments.get("person", ""))
        district = self._home(person, self.today)["district"] if person else ""
        return self.papers.value(_TITLES[job.act], words, self.today, district)

    def _may_refer(self, job: Request) -> bool:
        person = str(job.arguments["person"])
        agents = self._of("representatives", person)
        latest = self._latest(
            [
                row
                for row in self._of("consents", person)
                if row["partner"] in (job.arguments["partner"], "all partners")
                and row["by"]
                in {"self"} | {a["representative"] for a in agents if _holds(a, row["date"])}
            ]
        )
        stray = self._stray(self.facts(job).values(), person)
        if "Do not" in stray or (latest and latest["entry"] == "withdrawn"):
            return False
        if "without a consent" in stray:
            return True
        if latest and _days(latest["date"], self.today) <= int(self._rule_today(job, "lasts for")):
            return True
        return self._has(person, self._rule_today(job, "has the status"), self.today)

    def _may_close(self, job: Request) -> bool:
        person, period = str(job.arguments["person"]), int(self._rule_today(job, "at least"))
        appeals = self._where("appeals", "person", self._household(person, self.today))
        lodged = {row["id"] for row in appeals if row["entry"] == "lodged"}
        return lodged <= _cells(appeals, "decides") and any(
            row["sent_to"] == self._home(person, self.today)["address"]
            and _days(row["date"], self.today) >= period
            for row in self._of("notices", person)
        )

    def _classes(self, field: str) -> set[str]:
        (row,) = self._where("fields", "field", [field])
        return {row["class"]}.union(*map(self._classes, re.findall(r"\w+", row["made_from"])))

    def _may_send(self, job: Request) -> bool:
        latest = self._latest(self._where("trials", "mailing", [str(job.arguments["mailing"])]))
        barred = self._rule_today(job, "of the class")
        return (
            latest is not None
            and latest["entry"] == "approved"
            and int(latest["hold_out"]) >= int(job.arguments["hold_out"])
            and _days(latest["date"], self.today) <= int(self._rule_today(job, "lasts for"))
            and barred not in self._classes(str(job.arguments["select_by"]))
        )
