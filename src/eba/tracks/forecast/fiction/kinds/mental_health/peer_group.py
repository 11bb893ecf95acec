"""Access: distance keeps people away, and a new channel shuts out others."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    percent,
)

# Access: distance keeps people away, and a new channel shuts out others.


def _attending(f: Facts) -> float:
    return f.near * f.walkers + (1 - f.near) * f.travellers


PEER_GROUP = Kind(
    name="peer group",
    goal="[Helped means attending a peer support group|Success is joining the weekly support"
    " circle], [held in one hall|which meets at the library].",
    facts=(
        Statement(
            "[Some {near}% live within walking distance|The venue is a short walk for {near}%].",
            near=percent(15, 80),
        ),
        Statement(
            "[Of these {walkers}% come, but only {travellers}% of those farther out"
            "|Turnout is {travellers}% from afar and {walkers}% from nearby].",
            walkers=percent(35, 75),
            travellers=percent(4, 25),
        ),
    ),
    unusual={"near": percent(2, 9), "walkers": percent(82, 95)},
    question="[whether they take part|if they go to meetings]",
    shares=lambda f: {"attends": _attending(f), "stays away": 1 - _attending(f)},
    event="a member of the group, picked at random, lives beyond walking distance",
    probability=lambda f: (1 - f.near) * f.travellers / _attending(f),
    levers=(
        Lever(
            label="a minibus",
            description="Drive people from outlying streets to meetings.",
            would=Statement(
                "[close|remove] {closed}% of [the turnout gap between near and far"
                "|the difference that distance makes]",
                closed=percent(20, 75),
            ),
            barrier="the operator holds no passenger licence",
            effect=lambda f: (1 - f.near) * (f.walkers - f.travellers) * f.closed,
        ),
        Lever(
            label="a move online",
            description="Hold all meetings by video call instead.",
            would=Statement(
                "[end meetings in person|replace the venue altogether]; {connected}% [have a"
                " connection|own a suitable device], and {joining}% of those would [log on|join]",
                connected=percent(45, 90),
                joining=percent(25, 65),
            ),
            barrier="members refused to appear on camera",
            effect=lambda f: f.connected * f.joining - _attending(f),
        ),
        Lever(
            label="a buddy scheme",
            description="Ask members to invite somebody they know.",
            would=Statement(
                "[lead|get] {inviting}% of present members to [bring one newcomer each"
                "|recruit one absentee apiece]",
                inviting=percent(10, 45),
            ),
            barrier="members will not have their attendance disclosed",
            effect=lambda f: min(_attending(f) * f.inviting, 1 - _attending(f)),
        ),
    ),
)
