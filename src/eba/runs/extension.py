"""Whether a folder's run may go on under a plan, and extending it to one with more cases."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import chain, dropwhile, pairwise

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan, differences
from eba.runs.planning import planned_cases
from eba.runs.play import open_case
from eba.runs.store import Store
from eba.runs.track import SUBJECT, CaseRef, load_track

MOST_NAMED = 5


@dataclass(frozen=True)
class Extension:
    """A plan that has every case of a stored one, and differs from it in size alone."""

    smaller: Plan
    sizes: Collection[str]
    """The places in the plan that differ."""
    cases: Mapping[str, CaseRef]
    """By its stored id, each case as the larger plan has it."""

    def renumbered_tracks(self) -> set[str]:
        """Where an id is a place in a sample, a larger sample moves it."""
        return {case.track for stored, case in self.cases.items() if stored != case.id}


def extension_of(plan: Plan, store: Store) -> Extension | None:
    if (stored := store.plan()) is None:
        return None
    sizes = {
        place: (was, now)
        for place, was, now in differences(stored.what_is_asked(), plan.what_is_asked())
        if _is_a_size(place, plan)
    }
    counts = (each for each in sizes.values() if all(isinstance(n, int) for n in each))
    if not sizes or any(now < was for was, now in counts) or plan.differences_from(stored, sizes):
        return None
    stored, cases = store.plan(with_materials=True) or stored, {}
    if stored.materials.keys() != plan.materials.keys() & stored.tracks.keys():
        return None
    for name in stored.tracks:
        if not (track := load_track(name, plan)).may_extend(stored, plan):
            return None
        larger = {track.case_key(plan, case): case for case in track.cases(plan)}
        for case in track.cases(stored):
            if (same := larger.get(track.case_key(stored, case))) is None:
                return None
            cases[case.id] = same
    return Extension(stored, sizes.keys(), cases)


def _is_a_size(place: str, plan: Plan) -> bool:
    return place == "repeats" or any(
        fnmatchcase(place, f"tracks.{name}.{setting}")
        for name in plan.tracks
        for setting in load_track(name, plan).size_settings
    )


def check_same_plan(plan: Plan, store: Store, extension: Extension | None = None) -> None:
    stored = store.plan()
    found = plan.differences_from(stored, extension.sizes if extension else ()) if stored else []
    if stored and not found and store.note("claims") and plan.subject != stored.subject:
        found = ["a trial's claim is attached to the subject, with the tracks that it had"]
    found += filter(None, [changed_data(plan, store)])
    if found:
        raise EbaError(
            f"this folder holds another run: {'; '.join(found)}",
            file=store.path.parent,
            remedy=f"Repeat the first command to continue that run, or choose another "
            f"{flag('out')}.",
        )


def changed_data(plan: Plan, store: Store) -> str | None:
    """The files that a track's code reads only in play, and so are not in the plan's digest."""
    found = (
        what_changed(name, own.changed_since(store.data_read())) for name, own in plan.code.items()
    )
    return next(filter(None, found), None)


def what_changed(who: str, changed: list[str]) -> str | None:
    more = f" and {len(changed) - MOST_NAMED:,} more" * (len(changed) > MOST_NAMED)
    named = f"{', '.join(changed[:MOST_NAMED])}{more}"
    return f"the {who} reads {named}, which changed since" if changed else None


def extend(plan: Plan, extension: Extension, store: Store) -> None:
    """Make the store that of the larger plan, in one commit."""
    # They would pass for the larger run's, should this sitting not reach its end.
    folder = RunFolder(store.path.parent)
    folder.scorecard.unlink(missing_ok=True)
    folder.page.unlink(missing_ok=True)
    tracks, finished = extension.renumbered_tracks(), store.finished(SUBJECT)
    moved = {stored: case for stored, case in extension.cases.items() if case.track in tracks}
    # A built-in agent's dice follow the id, and it plays again for nothing.
    is_kept = plan.subject.form != "built-in"
    before = _verdict_keys(extension.smaller, tracks, store)
    with store.at_once():
        store.set_plan(plan)
        store.move_cases({stored: case.id if is_kept else None for stored, case in moved.items()})
        for ref in (case for stored, case in moved.items() if is_kept and stored in finished):
            case = open_case(plan, ref)
            for answer in store.answers(ref.id):
                case.submit(answer)
            store.add_record(SUBJECT, ref, case.record())
        after = _verdict_keys(plan, tracks, store)
        pairs = (zip(keys, after[asked], strict=False) for asked, keys in before.items())
        store.move_verdicts(dict(chain.from_iterable(pairs)))


def stages(plan: Plan, store: Store) -> list[Plan]:
    """This plan; or, if it may stop when its answer is clear, ever larger ones up to it.

    None lacks a case of the stored plan, so nothing that was paid for is left out.
    """
    smaller = [each for name in plan.tracks for each in load_track(name, plan).stages(plan)]
    if smaller and (stored := store.plan(with_materials=True)):
        begun = {case.id for case in planned_cases(stored)}
        smaller = list(dropwhile(lambda s: begun - {c.id for c in planned_cases(s)}, smaller))
    is_over = len(smaller) > 1 and not (_gaps(smaller[0], store) or _needs_more(smaller[0], store))
    return smaller[:1] if is_over else smaller or [plan]


def until_clear(stages: Sequence[Plan], store: Store, *, allow_missing: bool) -> Iterator[Plan]:
    """The caller plays each before it asks for the next."""
    unplayed = _gaps(stages[0], store) if len(stages) > 1 else set()
    yield stages[0]
    for played, following in pairwise(stages):
        # Accepted gaps do not end it, unless nothing can be played any more.
        if (gaps := _gaps(played, store)) and (not allow_missing or gaps == unplayed):
            return
        if not _needs_more(played, store):
            return
        store.set_plan(following)
        unplayed = _gaps(following, store)
        yield following


def _gaps(stage: Plan, store: Store) -> set[str]:
    return {case.id for case in planned_cases(stage)} - store.finished(SUBJECT)


def _needs_more(stage: Plan, store: Store) -> bool:
    return any(load_track(name, stage).needs_more(stage, store) for name in stage.tracks)


def as_played(plan: Plan, store: Store) -> Plan:
    """Only the store knows at which of its stages a run stopped."""
    plan, stored = store.continued(plan), store.plan()
    return plan.model_copy(update={"tracks": stored.tracks}) if stored else plan


def _verdict_keys(plan: Plan, tracks: set[str], store: Store) -> Mapping[str, list[str]]:
    """By what the judge is asked, in the order of the cases. A key may hold its case's id."""
    keys = defaultdict(list)
    for name in tracks & plan.judging.keys():
        for each in load_track(name, plan).judgements(plan, store):
            keys[replace(each, key="").key].append(each.key)
    return keys
