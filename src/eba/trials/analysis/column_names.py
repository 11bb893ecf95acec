"""What a column's name suggests that it holds, where no flag or plan has said."""

import re

_TIMES = {
    *("period", "step", "phase", "wave", "round", "cohort", "visit", "session", "occasion"),
    *("time", "timepoint", "timestamp", "datetime", "date", "t", "ts", "dt", "ds"),
    *("hour", "day", "week", "wk", "month", "quarter", "year", "term", "semester"),
    *("periode", "periodo", "datum", "fecha", "woche", "semana", "semaine", "monat", "mois"),
}
_ENTRY = re.compile(r"enrol.*|recruit.*|assign.*|rand|randomi[sz].*|expos.*|signup|entry|entered")
_NUMBERED = {"id", "no", "nr", "num", "number", "index", "idx", "code", "key", "name", "uuid"}
_FILLERS = {*_NUMBERED, "study", "trial", "calendar", "iso", "first", "start", "of", "in", "point"}
_FILLERS |= {"at", "on", "rollout", "survey", "assessment", "measurement"}
_VISITS = {"redcap event name", "follow up", "followup", "avisit", "visitnum"}
_LATER = re.compile(
    r"end|ended|last|exit|stop|due|death|died|updated|closed|resolved"
    r"|(discharg|complet|finish|conver|purchas|churn|cancel|drop|withdr|relaps|recover|expir).*"
)
_PEOPLE = {
    *("participant", "subject", "subj", "patient", "pat", "person", "respondent", "individual"),
    *("user", "customer", "client", "member", "visitor", "student", "pupil", "child"),
    *("employee", "worker"),
}
_IDS = re.compile(
    rf"[psu]?id|u?subjid|ptid|({'|'.join(_PEOPLE)}|record|study|distinct|anonymous|userpseudo)id"
)
_GROUPS = {
    *("cluster", "site", "centre", "center", "clinic", "hospital", "ward", "practice", "facility"),
    *("school", "village", "community", "district", "region", "city", "store", "branch", "team"),
}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def names_a_time(name: str) -> bool:
    """Such as "study_week" or "enrolled_at", but not "days_free" or "time_on_page"."""
    words = _words(name)
    rest = [word for word in words if word not in _FILLERS and not _ENTRY.fullmatch(word)]
    if not rest:
        return words[-1:] in (["at"], ["on"]) and len(words) > 1
    return set(rest) <= _TIMES or " ".join(words) in _VISITS


def names_a_visit(name: str) -> bool:
    """Such as "visit" or "wave": a step in one person's schedule, not a calendar time."""
    words = _words(name)
    return bool({"visit", "wave", "timepoint", "occasion"} & set(words)) or (
        " ".join(words) in _VISITS
    )


def names_a_session(name: str) -> bool:
    return "session" in _words(name)


def may_name_a_duration(name: str) -> bool:
    """Survival data call their outcome "time"."""
    return [word for word in _words(name) if word not in _FILLERS] in (["time"], ["t"])


def names_a_later_event(name: str) -> bool:
    """Such as "discharged_on". The action can change such a date, so it is no design variable."""
    return any(map(_LATER.fullmatch, _words(name)))


def names_an_id(name: str) -> bool:
    """A person's id, such as "id", "user_id" or "PatientID"."""
    return bool(_IDS.fullmatch("".join(_words(name)))) and not re.search(r"\d", name)


def names_a_person(name: str) -> bool:
    """Such as "subject" or "child_no", which may also be a school subject or an order of birth."""
    rest = [word for word in _words(name) if word not in _NUMBERED]
    return names_an_id(name) or (len(rest) == 1 and rest[0] in _PEOPLE)


def names_a_group(name: str) -> bool:
    rest = [word for word in _words(name) if word not in _NUMBERED]
    return len(rest) == 1 and rest[0].removesuffix("id") in _GROUPS


def suggests_design(name: str) -> bool:
    is_dated = bool({"date", "timestamp"} & set(_words(name)))
    return is_dated or names_a_time(name) or names_a_person(name) or names_a_group(name)
