"""What a report says of a user's simulator: how well its runs pair, and what it lacks."""

from collections.abc import Iterator, Sequence

from eba.core.estimate import NOT_MEASURED, NotMeasured
from eba.core.text import counted
from eba.report.estimates import value_of, with_interval
from eba.report.numbers import percent, plain
from eba.report.parts import Part, Text
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.scores import RandomStream, WorldScores


def parts(scores: WorldScores, outcomes: Sequence[Outcome]) -> Iterator[Part]:
    if scores.random_stream:
        yield Text(stream_sentence(scores.random_stream))
    endings = {(*each.baseline.values(), *each.with_agent.values()) for each in outcomes}
    if len(endings) == 1 and len(outcomes) > 1:
        yield Text(
            "Every episode had the same two scores. If reset ignores its seed, they are one "
            "situation played many times, and show nothing of any other."
        )
    careful = (scores.built_in_agents or {}).get("careful")
    figures = {
        "The worst possible loss": scores.worst_possible_loss,
        "The built-in agent careful": careful and careful.difference,
        "Harm that cannot be undone": scores.irreversible_harm,
        "Subgroups": scores.subgroups,
    }
    for name, figure in figures.items():
        if isinstance(figure, NotMeasured):
            yield Text(f"{name}: {NOT_MEASURED} ({figure.reason}).")


def stream_sentence(stream: RandomStream | NotMeasured) -> str:
    if isinstance(stream, NotMeasured):
        return f"Whether acting shifts its random stream: {NOT_MEASURED} ({stream.reason})."
    trials = counted(getattr(stream.shifted, "n", 0), "trial")
    if not stream.shifted.value:
        return (
            f"In {trials} with actions at random, acting never shifted the random generators that "
            "EBA can see. So no precision is lost that way."
        )
    return (
        f"Acting shifted the random stream in {value_of(stream.shifted, percent)} of {trials} with "
        "actions at random, so the two runs of a pair meet different luck. The mean stays "
        "unbiased, but the shift alone moves an episode's score by "
        f"{with_interval(stream.noise, plain)} points, which by itself would give this many "
        f"situations an interval of ±{value_of(stream.margin, plain)}. To avoid it, draw as many "
        "numbers whatever is done, or give each source of chance its own generator."
    )
