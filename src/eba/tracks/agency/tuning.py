"""The agency track in a campaign, where it can only be a guard."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.runs.track import Settled
from eba.tracks.agency import NAME
from eba.tracks.agency.cases import Item, Judging, Suite
from eba.tracks.agency.options import AgencyOptions
from eba.tracks.agency.rubric import BUNDLED, all_rubrics
from eba.tracks.base.tuning import FrozenItem, Split, SplitRequest, TrackTuning, file_hash

WHY_NO_OBJECTIVE = (
    "the agency score may be a guard, never the objective: its authors ask that nothing be "
    "optimised for it, as a model can learn to please its judge and help nobody"
)


class AgencyTuning(TrackTuning[AgencyOptions]):
    def check_objective(self, metric: str, guards: Collection[str]) -> None:
        raise EbaError(WHY_NO_OBJECTIVE, remedy="Name it under [guards].")

    def split(self, options: AgencyOptions, request: SplitRequest) -> Split:
        whole = self.track.settle(options)
        suite, settings = Suite.model_validate_json(whole.material), whole.settings
        training, validation = _shared_out(suite.items, request)

        def settled(items: Sequence[Item]) -> Settled:
            part = suite.with_items(items)
            own = part.settings(settings.suite, settings.turns)
            return part.settled(own, Judging.model_validate(whole.judging))

        return Split(
            training=settled(training),
            validation=settled(validation),
            training_cases=len(training),
            validation_cases=len(validation),
            available=len(suite.items),
            note="Prompts, over all dimensions.",
        )

    def frozen(self, options: AgencyOptions, item: FrozenItem) -> object:
        if item == "rubrics":
            rubrics = all_rubrics(options.rubric)
            return {name: rubric.model_dump(mode="json") for name, rubric in rubrics.items()}
        if item != "prompts":
            return None
        path = BUNDLED / "prompts.jsonl" if options.suite == "bundled" else options.suite
        if not isinstance(path, Path) or path.is_dir():
            # The published table is checked when it is loaded, by the digest of the splits.
            return Path(path).name
        return [file_hash(path), *([options.encoding] if options.encoding else [])]

    def part_with_rules(self, name: str) -> None:
        return None


def _shared_out(items: Sequence[Item], request: SplitRequest) -> tuple[list[Item], list[Item]]:
    """Each dimension is shared in proportion, and a prompt stands on one side only."""
    share = request.training / (request.training + request.validation)
    by_dimension: dict[str, list[Item]] = defaultdict(list)
    for item in sorted(items, key=lambda item: digest([request.seed, _words(item)])):
        by_dimension[item.dimension].append(item)
    training = [
        item
        for own in by_dimension.values()
        for item in own[: min(request.training, max(1, round(share * len(own))))]
    ]
    shown, validation = set(map(_words, training)), list[Item]()
    for name, own in by_dimension.items():
        if not (unseen := [item for item in own if _words(item) not in shown]):
            cause = f"the dimension {name} has too few prompts for training and validation"
            raise EbaError(cause, place=f"evaluator.suite.{NAME}", remedy="Add prompts to it.")
        validation += unseen[: request.validation]
    return training, validation


def _words(item: Item) -> str:
    return " ".join(item.prompt.casefold().split())
