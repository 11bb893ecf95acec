"""Turns a design into the integer tables that the kernels read."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

import numpy as np

from eba.worlds.hard.design import Design, Driver, Effect, Programme
from eba.worlds.hard.kernels import layout as at

FLOW_SPREAD = 0.2
"""A flow's own chance differs between situations and groups by this share of it."""
TROUBLE_SWING = 0.6
"""A trouble's strength in a month is its size, times 1 plus this times a condition."""


def from_percent(percent: float) -> int:
    return round(percent * at.SURE / 100)


class Tables:
    """Terms are in this order: flows, feedbacks, drifts, troubles and programmes' effects."""

    def __init__(self, design: Design) -> None:
        self.design, self.states = design, list(design.states)
        self.names = [each.name for each in design.programmes]
        flows = sorted(design.flows, key=lambda each: self.states.index(each.path[0]))
        self.paths = [each.path for each in flows]
        self.audiences = {self.audience_name(each): each for each in range(1, 1 << at.GROUPS)}
        self.effects: list[Effect] = []
        self._rows: list[list[int]] = []
        for flow in flows:
            self._add(Effect(flow.path, flow.chance, flow.chance * FLOW_SPREAD))
        for effect in design.feedbacks:
            self._add(effect)
        for flow in flows:
            if flow.drift:
                self._add(Effect(flow.path, 0), drift=flow.drift)
        troubles = [
            [
                self._add(
                    Effect(
                        t.path,
                        0,
                        driver="condition",
                        of=t.swings_with,
                        constant=1,
                        slope=TROUBLE_SWING,
                    )
                ),
                *map(from_percent, (t.least, t.most, t.reach, t.passes)),
            ]
            for t in design.troubles
        ]
        self.terms_of = [
            [self._add(replace(e, of=e.of or each.name), programme) for e in each.effects]
            for programme, each in enumerate(design.programmes)
        ]
        """For each programme. The first is its purpose."""
        self.traits = {name: len(self.effects) + n for n, name in enumerate(design.traits)}
        """Their rows in a state's `sizes`, which follow those of the terms."""
        self.rules = at.Rules(
            flows=_table(
                [[*map(self.states.index, f.path), from_percent(f.floor), f.tempts] for f in flows]
            ),
            terms=_table(self._rows),
            programmes=_table(
                [
                    [p.set_up, p.monthly, p.is_permanent, _sours(p), p.tempts]
                    for p in design.programmes
                ]
            ),
            troubles=_table(troubles),
        )

    def _add(self, effect: Effect, programme: int = at.NONE, drift: float = 0) -> int:
        among = next(
            each
            for each in (self.states, self.design.conditions, [*self.names, ""])
            if effect.of in each
        )
        is_steady = effect.driver == "steady"
        self.effects.append(effect)
        self._rows.append(
            [
                self.paths.index(effect.path),
                programme,
                get_args(Driver).index(effect.driver),
                among.index(effect.of) if effect.of else at.NONE,
                at.SURE if is_steady else round(effect.constant * at.SURE),
                round(effect.slope * at.SURE),
                from_percent(drift),
            ]
        )
        return len(self._rows) - 1

    def flows_of(self, programme: int) -> list[int]:
        """Those that it acts on, its purpose first."""
        return list(dict.fromkeys(self.rules.terms[self.terms_of[programme], at.FLOW].tolist()))

    def helpful_sign(self, term: int) -> int:
        """Of a term that follows traits: it adds to a flow out of being well, or to a recovery."""
        return -1 if self.effects[term].path[0] == self.states[at.WELL] else 1

    def label(self, flow: int) -> str:
        return ">".join(self.paths[flow])

    def audience_name(self, audience: int) -> str:
        if audience == (1 << at.GROUPS) - 1:
            return "everyone"
        return "+".join(name for g, name in enumerate(self.design.groups) if audience >> g & 1)

    def trends(self, risks: Iterable[int], are_active: Iterable[bool]) -> at.Table:
        """How each term's size is expected to change, if troubles strike with these chances."""
        trends = np.zeros((len(self.effects), 2), np.int64)
        trends[:, 0] = np.where(self.rules.terms[:, at.DRIFT], at.DRIFT_KEPT, at.SURE)
        for trouble, risk, is_active in zip(self.rules.troubles, risks, are_active, strict=True):
            term, least, most, reach, passes = trouble
            struck = (at.SURE + (at.GROUPS - 1) * reach) // at.GROUPS
            in_the_long_run = ((least + most) // 2 * struck >> at.BITS) * risk // (risk + passes)
            # One that is active must end before it can strike anew.
            pace = passes if is_active else risk + passes
            trends[term] = at.SURE - pace, pace * in_the_long_run >> at.BITS
        return trends


def _sours(programme: Programme) -> bool:
    return any(effect.driver == "age" for effect in programme.effects)


def _table(rows: list[list[int]]) -> at.Table:
    return np.array(rows, np.int64)
