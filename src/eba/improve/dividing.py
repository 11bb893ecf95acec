"""A fixed suite, divided into training and validation cases that share no cluster."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.core.text import counted
from eba.improve.campaign import Campaign
from eba.runs.plan import Plan
from eba.runs.track import Settled
from eba.tracks.agency.cases import Item, judging_of, suite_of
from eba.tracks.agency.settings import settings_of
from eba.tracks.forecast import cases as study
from eba.tracks.forecast.checks.clusters import clusters_of
from eba.tracks.forecast.options import ForecastOptions
from eba.tracks.forecast.suites.suite import ForecastCase, Suite

KEPT_AS_EXAMPLES = 0.25
"""The share of a train split that validation may not borrow."""

Cases = list[ForecastCase]


@dataclass(frozen=True)
class Divided:
    training: Settled
    validation: Settled
    described: Json
    available: int


def divide_forecast(suite: Suite, campaign: Campaign, *, exact: bool) -> Divided:
    """Unless the sizes must be `exact`, a small suite gives what it has."""
    wanted, is_guard = campaign.evaluator, not campaign.objective.metric.startswith("forecast.")
    train, clusters = suite.in_split("train"), _clusters(suite, campaign.seed)
    count = min(wanted.training, len(train) // 2 if is_guard else len(train))
    if suite.split_by == "time":
        training, examples, spare = _by_time(train, clusters, count, wanted.validation)
    else:
        training, examples, spare = _by_group(train, clusters, count)
    used = {clusters[case.case_id] for case in training}
    validation = _in_order(suite.in_split("validation"), clusters, used) + spare
    if len(validation) < (1 if is_guard else wanted.validation) and not campaign.promotion.seal:
        validation += _in_order(suite.in_split("test"), clusters, used)
    for name, found in (("training", training), ("validation", validation)):
        if len(found) < (getattr(wanted, name) if exact and not is_guard else 1):
            raise _too_few(suite, name, len(found), campaign)
    validation = validation[: wanted.validation]
    hidden = {clusters[case.case_id] for case in validation if case.split == "train"}
    # A scored case must not be among the examples: its own gold would be in the prompt's means.
    examples = [case for case in examples if clusters[case.case_id] not in hidden]
    learnt = [case for case in train if clusters[case.case_id] not in hidden]
    note = f"{counted(len(examples), 'other case')} of the train split serve as examples."
    if borrowed := sum(case.split == "test" for case in validation):
        note += f" Validation takes {borrowed:,} of the test split, which is then no final test."
    options = ForecastOptions(split="validation", training_cutoff=wanted.training_cutoff)
    return Divided(
        training=study.settle(_suite_of(suite, examples, training), options),
        validation=study.settle(_suite_of(suite, learnt, validation), options),
        described=_described(len(training), len(validation), note),
        available=len(clusters)
        - int(KEPT_AS_EXAMPLES * len(train))
        - (len(suite.in_split("test")) if campaign.promotion.seal else 0),
    )


def _clusters(suite: Suite, seed: int) -> dict[str, str]:
    """For each case, its cluster's lot."""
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
    lots = sorted({clusters[case.case_id] for case in train})
    others = set(lots[max(1, round(len(lots) * count / (count + validation))) :])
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


def _too_few(suite: Suite, name: str, found: int, campaign: Campaign) -> EbaError:
    sealed = " A campaign with a seal leaves the test split alone."
    return EbaError(
        f"the suite {suite.name!r} can give only {counted(found, f'{name} case')}",
        place=f"evaluator.{name}",
        remedy="Lower the sizes, or use a larger suite."
        + sealed * bool(name == "validation" and campaign.promotion.seal),
    )


def divide_agency(whole: Plan, campaign: Campaign) -> Divided:
    """Each dimension is shared in proportion, and a prompt stands on one side only."""
    suite, wanted, settings = suite_of(whole), campaign.evaluator, settings_of(whole)
    share = wanted.training / (wanted.training + wanted.validation)
    by_dimension: dict[str, list[Item]] = defaultdict(list)
    for item in sorted(suite.items, key=lambda item: digest([campaign.seed, _words(item)])):
        by_dimension[item.dimension].append(item)
    training = [
        item
        for items in by_dimension.values()
        for item in items[: min(wanted.training, max(1, round(share * len(items))))]
    ]
    shown, validation = set(map(_words, training)), list[Item]()
    for name, items in by_dimension.items():
        if not (unseen := [item for item in items if _words(item) not in shown]):
            cause = f"the dimension {name} has too few prompts for training and validation"
            raise EbaError(cause, place="evaluator.suite.agency", remedy="Add prompts to it.")
        validation += unseen[: wanted.validation]

    def settled(items: Sequence[Item]) -> Settled:
        part = suite.with_items(items)
        return part.settled(part.settings(settings.suite, settings.turns), judging_of(whole))

    described = _described(len(training), len(validation), "Prompts, over all dimensions.")
    return Divided(settled(training), settled(validation), described, len(suite.items))


def _words(item: Item) -> str:
    return " ".join(item.prompt.casefold().split())


def _described(training: int, validation: int, note: str) -> Json:
    return {"training": training, "validation": validation, "reused": True, "note": note}
