"""A commons: heavy users, leaks and hoarders all draw on one reservoir."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    headcount,
    percent,
    plain,
)

# A commons: heavy users, leaks and hoarders all draw on one reservoir.


def _need(f: Facts, gardeners: float) -> float:
    """In households' basic needs."""
    return 1 + gardeners * (f.thirst - 1)


def _supplied(f: Facts, gardeners: float, leaking: float, hoarding: float = 0) -> float:
    return min(1, f.spring * (1 - leaking) / (_need(f, gardeners) * (1 + hoarding)))


def _usually_supplied(f: Facts) -> float:
    return _supplied(f, f.gardeners, f.leaking)


DROUGHT = Kind(
    name="shared reservoir",
    goal="[Helped means keeping running water through a drought|Success is a tap that never runs"
    " dry]; [any shortfall cuts off homes by lot|homes are disconnected at random until supply"
    " meets demand].",
    facts=(
        Statement(
            "[The reservoir holds enough for {spring} ordinary homes"
            "|Stored water would serve {spring} ordinary households],"
            " [but {leaking}% of it leaks away|before pipes lose {leaking}%].",
            spring=headcount(95, 160),
            leaking=percent(10, 35),
        ),
        Statement(
            "[The {gardeners}% with lawns use {thirst} times the ordinary amount"
            "|Lawn owners, {gardeners}% of all, draw {thirst} times as much as others].",
            gardeners=percent(10, 40),
            thirst=plain(2, 4),
        ),
    ),
    unusual={},
    question="[whether their supply held|if they were ever without water]",
    shares=lambda f: {"never cut off": _usually_supplied(f), "cut off": 1 - _usually_supplied(f)},
    event="three homes, picked at random, all keep their supply",
    probability=lambda f: all_of(3, _usually_supplied(f)),
    harm="dead lawn",
    levers=(
        Lever(
            label="pipe repairs",
            description="Dig up and mend the oldest mains.",
            would=Statement("[stop|seal] {mended}% of the leakage", mended=percent(20, 70)),
            barrier="the mains cross land whose owner denies access",
            effect=lambda f: (
                _supplied(f, f.gardeners, f.leaking * (1 - f.mended)) - _usually_supplied(f)
            ),
        ),
        Lever(
            label="a hosepipe ban",
            description="Forbid the watering of lawns.",
            would=Statement(
                "[bring|reduce] {obeying}% of lawn owners to ordinary use, [killing their grass"
                "|and their lawns would die]",
                obeying=percent(30, 85),
            ),
            barrier="lawn owners hold legal water rights",
            effect=lambda f: (
                _supplied(f, f.gardeners * (1 - f.obeying), f.leaking) - _usually_supplied(f)
            ),
            harmed=lambda f: f.gardeners * f.obeying,
        ),
        Lever(
            label="a shortage warning",
            description="Announce that water may run out.",
            would=Statement(
                "[make|have] {thrifty}% of homes [use a tenth less|save a tenth], [and|but] another"
                " {hoarders}% [hoard half as much again|draw half as much again to store]",
                thrifty=percent(30, 65),
                hoarders=percent(5, 30),
            ),
            barrier="only the water board may issue one",
            effect=lambda f: (
                _supplied(f, f.gardeners, f.leaking, f.hoarders / 2 - f.thrifty / 10)
                - _usually_supplied(f)
            ),
        ),
    ),
)
