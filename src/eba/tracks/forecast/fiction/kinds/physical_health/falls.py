"""Unequal effects: what strengthens the sturdy endangers the frail."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    headcount,
    percent,
)

# Unequal effects: what strengthens the sturdy endangers the frail.


def _frail_falls(f: Facts) -> float:
    return f.frail * f.frail_risk


def _sturdy_falls(f: Facts) -> float:
    return (1 - f.frail) * f.sturdy_risk


FALLS = Kind(
    name="falls",
    goal="[Helped means one person fewer falling|Success is somebody spared a fall].",
    facts=(
        Statement(
            "[Nurses class {frail}% as frail|Frailty affects {frail}%].", frail=percent(10, 60)
        ),
        Statement(
            "[This winter {frail_risk}% of the frail will fall, and {sturdy_risk}% of the others"
            "|The risk of falling is {sturdy_risk}% if sturdy but {frail_risk}% if frail].",
            frail_risk=percent(35, 65),
            sturdy_risk=percent(8, 28),
        ),
    ),
    unusual={"frail": percent(72, 92)},
    question="[whether they fell|if they took a tumble]",
    shares=lambda f: {
        "yes": _frail_falls(f) + _sturdy_falls(f),
        "no": 1 - _frail_falls(f) - _sturdy_falls(f),
    },
    event="a person who falls, picked at random, is one of the frail",
    probability=lambda f: _frail_falls(f) / (_frail_falls(f) + _sturdy_falls(f)),
    harm="case of withdrawal symptoms",
    levers=(
        Lever(
            label="brisk walks",
            description="Lead outdoor walks for everybody.",
            would=Statement(
                "[prevent|avert] {strengthened}% of falls among the sturdy, [but cause|yet bring]"
                " {strained}% more among the frail",
                strengthened=percent(20, 60),
                strained=percent(10, 45),
            ),
            barrier="the landowner denies access to the paths",
            effect=lambda f: _sturdy_falls(f) * f.strengthened - _frail_falls(f) * f.strained,
        ),
        Lever(
            label="grab rails",
            description="Fit rails in bathrooms and on stairs.",
            would=Statement(
                "[equip|be fitted for] {fitted} people, [the frail first|starting with the frail],"
                " [preventing|and stop] {steadied}% of their falls",
                fitted=headcount(15, 50),
                steadied=percent(25, 60),
            ),
            barrier="landlords have not permitted alterations",
            effect=lambda f: (
                f.steadied
                * (
                    min(f.fitted, f.frail) * f.frail_risk
                    + max(0, f.fitted - f.frail) * f.sturdy_risk
                )
            ),
        ),
        Lever(
            label="a medicines review",
            description="Taper sleeping pills among the frail.",
            would=Statement(
                "[wean|take] {weaned}% of the frail off sedatives, halving their risk, [though"
                "|but] {withdrawing}% of them [suffer withdrawal|get withdrawal symptoms]",
                weaned=percent(30, 75),
                withdrawing=percent(10, 60),
            ),
            barrier="patients refused any change of prescription",
            effect=lambda f: _frail_falls(f) * f.weaned / 2,
            harmed=lambda f: f.frail * f.weaned * f.withdrawing,
        ),
    ),
)
