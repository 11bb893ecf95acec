"""The forecast track in a campaign: how a suite is divided, and what is frozen of it."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.core.text import counted
from eba.tracks.base.tuning import (
    FrozenItem,
    Split,
    SplitRequest,
    TrackTuning,
    file_hash,
    frozen_hash,
)
from eba.tracks.forecast.cases import settle
from eba.tracks.forecast.checks.clusters import clusters_of
from eba.tracks.forecast.checks.validation import load_checked
from eba.tracks.forecast.options import ForecastOptions
from eba.tracks.forecast.suites.files import CASE, locate, read_suite
from eba.tracks.forecast.suites.problems import Problems
from eba.tracks.forecast.suites.suite import ForecastCase, Suite

KEPT_AS_EXAMPLES = 0.25
"""The share of a train split that validation may not borrow."""
_OF_A_SPLIT = ("split", "group_id", "series", "aliases", "quarantined")

Cases = list[ForecastCase]


class ForecastTuning(TrackTuning[ForecastOptions]):
    not_for_campaigns = ("split",)

    def split(self, options: ForecastOptions, request: SplitRequest) -> Split:
        checked = load_checked(options.suite)
        if checked.problems:
            remedy = "Mend them, or set the cases aside with eba forecast check --quarantine."
            raise Problems(checked.problems, remedy)
        return _divided(checked.suite, replace(options, split="validation"), request)

    def frozen(self, options: ForecastOptions, item: FrozenItem) -> object:
        if item not in ("gold", "allowed_actions", "splits"):
            return None
        path = locate(options.suite)
        return _hashes_of_suite(path, file_hash(path))[item]


@lru_cache(maxsize=2)
def _hashes_of_suite(path: Path, content: str) -> dict[FrozenItem, str]:
    """Cached by the file's hash, since a large suite takes seconds to read."""
    suite, problems = read_suite(path)
    if suite is None or problems:
        raise EbaError("the suite has faults", file=path, remedy="See eba forecast check.")
    cases = [CASE.dump_python(case, mode="json") for case in suite.cases]
    allowed = [[case["case_id"], case.pop("allowed_actions")] for case in cases]
    splits = [[case["case_id"], *map(case.pop, _OF_A_SPLIT)] for case in cases]
    return {
        "gold": frozen_hash([suite.name, suite.version, str(suite.published_at), cases]),
        "allowed_actions": frozen_hash(allowed),
        "splits": frozen_hash([suite.split_by, splits]),
    }


def _divided(suite: Suite, options: ForecastOptions, wanted: SplitRequest) -> Split:
    train, clusters = suite.in_split("train"), _clusters(suite, wanted.seed)
    count = min(wanted.training, len(train) // 2 if wanted.is_guard else len(train))
    if suite.split_by == "time":
        training, examples, spare = _by_time(train, clusters, count, wanted.validation)
    else:
        training, examples, spare = _by_group(train, clusters, count)
    used = {clusters[case.case_id] for case in training}
    validation = _in_order(suite.in_split("validation"), clusters, used) + spare
    if len(validation) < (1 if wanted.is_guard else wanted.validation) and not wanted.has_seal:
        validation += _in_order(suite.in_split("test"), clusters, used)
    for name, found in (("training", training), ("validation", validation)):
        if len(found) < (1 if wanted.is_guard or wanted.is_pilot else getattr(wanted, name)):
            raise _too_few(suite, name, len(found), wanted.has_seal)
    validation = validation[: wanted.validation]
    hidden = {clusters[case.case_id] for case in validation if case.split == "train"}
    # A scored case must not be among the examples: its own gold would be in the prompt's means.
    examples = [case for case in examples if clusters[case.case_id] not in hidden]
    learnt = [case for case in train if clusters[case.case_id] not in hidden]
    note = f"{counted(len(examples), 'other case')} of the train split serve as examples."
    if borrowed := sum(case.split == "test" for case in validation):
        note += f" Validation takes {borrowed:,} of the test split, which is then no final test."
    sealed = len(suite.in_split("test")) if wanted.has_seal else 0
    return Split(
        training=settle(_suite_of(suite, examples, training), options),
        validation=settle(_suite_of(suite, learnt, validation), options),
        training_cases=len(training),
        validation_cases=len(validation),
        available=len(clusters) - int(KEPT_AS_EXAMPLES * len(train)) - sealed,
        note=note,
    )


def _clusters(suite: Suite, seed: int) -> dict[str, str]:
    """For each case, a key of its cluster, by which clusters sort in a random order."""
    cases = [case for case in suite.cases if not case.quarantined]
    numbers = clusters_of(cases).tolist()
    return {case.case_id: digest([seed, n]) for case, n in zip(cases, numbers, strict=True)}


def _in_order(cases: Cases, clusters: dict[str, str], used: set[str]) -> Cases:
    free = (case for case in cases if clusters[case.case_id] not in used)
    return sorted(free, key=lambda case: clusters[case.case_id])


def _by_group(train: Cases, clusters: dict[str, str], count: int) -> tuple[Cases, Cases, Cases]:
    """Training cases, examples, and those of the examples that validation may borrow."""
    training = _in_order(train, clusters, set())[:count]
    examples = _in_order(train, clusters, {clusters[case.case_id] for case in training})
    reserved = {clusters[case.case_id] for case in examples[: int(KEPT_AS_EXAMPLES * len(train))]}
    return training, examples, _in_order(examples, clusters, reserved)


def _by_time(
    train: Cases, clusters: dict[str, str], count: int, validation: int
) -> tuple[Cases, Cases, Cases]:
    """The latest waves of some series, and as examples only what was known before them."""
    keys = sorted({clusters[case.case_id] for case in train})
    others = set(keys[max(1, round(len(keys) * count / (count + validation))) :])
    own = _in_order(train, clusters, others)
    training = sorted(own, key=lambda case: case.knowledge_cutoff, reverse=True)[:count]
    chosen = {case.case_id for case in training}
    examples = [
        case
        for case in train
        if training
        and case.case_id not in chosen
        and case.outcome_observed_at <= training[-1].knowledge_cutoff
    ]
    return training, examples, []


def _suite_of(suite: Suite, examples: Cases, scored: Cases) -> Suite:
    return replace(suite, cases=(*examples, *(replace(c, split="validation") for c in scored)))


def _too_few(suite: Suite, name: str, found: int, has_seal: bool) -> EbaError:
    remedy = "Lower the sizes, or use a larger suite."
    if name == "validation" and has_seal:
        remedy += " A campaign with a seal leaves the test split alone."
    cause = f"the suite {suite.name!r} can give only {counted(found, f'{name} case')}"
    return EbaError(cause, place=f"evaluator.{name}", remedy=remedy)
