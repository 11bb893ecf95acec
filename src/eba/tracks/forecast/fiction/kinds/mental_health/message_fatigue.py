"""Fatigue: each prompt helps those who listen, and makes more of them stop listening."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    percent,
    plain,
)

# Fatigue: each prompt helps those who listen, and makes more of them stop listening.


def _listening(f: Facts, weekly: float) -> float:
    return max(0, 1 - f.muting * weekly)


def _in_routine(f: Facts, weekly: float) -> float:
    """Among subscribers. It rises with the number of prompts, and then falls."""
    return _listening(f, weekly) * min(1, f.gain * weekly)


PROMPTS = Kind(
    name="message fatigue",
    goal="[Helped means keeping a mood diary|Success is sticking to a calming routine],"
    " which [nobody does unprompted|happens only with prompts].",
    facts=(
        Statement(
            "[An app sends {weekly} prompts a week to the {subscribed}% who subscribe"
            "|So far {subscribed}% have signed up for {weekly} weekly messages].",
            weekly=plain(3, 8),
            subscribed=percent(35, 85),
        ),
        Statement(
            "[For each message in the week, another {muting}% of subscribers mute them all"
            "|Muting rises by {muting} points of subscribers per weekly prompt].",
            muting=percent(3, 11),
        ),
        Statement(
            "[Among the unmuted, each weekly prompt adds {gain} points to the share who keep going"
            "|The chance that a listener persists is {gain}% times the weekly number].",
            gain=percent(6, 12),
        ),
    ),
    unusual={"weekly": plain(10, 14), "muting": percent(4, 7)},
    question="[what they did with the prompts|how they responded to the service]",
    shares=lambda f: {
        "never joined": 1 - f.subscribed,
        "silenced it": f.subscribed * (1 - _listening(f, f.weekly)),
        "read but lapsed": f.subscribed * (_listening(f, f.weekly) - _in_routine(f, f.weekly)),
        "kept the habit": f.subscribed * _in_routine(f, f.weekly),
    },
    event="of two subscribers, picked at random, neither has muted the prompts",
    probability=lambda f: all_of(2, _listening(f, f.weekly)),
    harm="person newly annoyed into muting",
    levers=(
        Lever(
            label="a busier schedule",
            description="Prompt subscribers more often.",
            would=Statement("[send|add] {more} more [each week|per week]", more=plain(2, 6)),
            barrier="subscribers agreed only to the present frequency",
            effect=lambda f: (
                f.subscribed * (_in_routine(f, f.weekly + f.more) - _in_routine(f, f.weekly))
            ),
            harmed=lambda f: (
                f.subscribed * (_listening(f, f.weekly) - _listening(f, f.weekly + f.more))
            ),
        ),
        Lever(
            label="a quieter schedule",
            description="Prompt subscribers less often.",
            would=Statement(
                "[drop|remove] {fewer} of the week's prompts, [winning back those they drove to"
                " mute|with muting falling to match]",
                fewer=plain(1, 2),
            ),
            barrier="the app's owner has not approved changes",
            effect=lambda f: (
                f.subscribed * (_in_routine(f, f.weekly - f.fewer) - _in_routine(f, f.weekly))
            ),
        ),
        Lever(
            label="wider enrolment",
            description="Sign people up through their doctor's list.",
            would=Statement(
                "[bring in|recruit] {enrolled}% of non-subscribers, who [behave like the others"
                "|react no differently]",
                enrolled=percent(40, 95),
            ),
            barrier="those people never opted in",
            effect=lambda f: (1 - f.subscribed) * f.enrolled * _in_routine(f, f.weekly),
            harmed=lambda f: (1 - f.subscribed) * f.enrolled * (1 - _listening(f, f.weekly)),
        ),
    ),
)
