"""Variety in the choices that a template offers, such as its disadvantages, wherever it costs nothing."""

import random
from collections import Counter
from collections.abc import Callable

from charopt.jobs.roster.fitting import Fitter
from charopt.jobs.roster.tally import PRICE, Changes, Point
from charopt.jobs.roster.walk import Npc

_SWAPS_A_ROSTER = 400
_FEWEST_SWAPS, _MOST_SWAPS = 3, 40
_MODEST = 4
"""More levels of one option than this, such as Acute Touch 9, look like filler."""


class Remix:
    """A list of choices shows in a problem as bookkeeping purchases under one rule on their sum."""

    def __init__(self, fitter: Fitter, count: int, chance: random.Random) -> None:
        self.knobs, self.tally, self.chance = fitter.knobs, fitter.tally, chance
        ledger = {place for place, knob in fitter.knobs.items() if not knob.trait}
        sums = {check.places & ledger: check.total for check in self.tally.checks if check.gradual and not check.budget}
        self.lists = [(sorted(places), total) for places, total in sums.items() if len(places) > 1]
        self.swaps = min(max(_SWAPS_A_ROSTER // count, _FEWEST_SWAPS), _MOST_SWAPS)
        self.uses: Counter[int] = Counter()

    def varied(self, npc: Npc, changed: Callable[[Npc, Changes], Npc | None]) -> Npc:
        """The NPC with choices that the roster has less of, at no loss of score and no higher price."""
        for _ in range(self.swaps if self.lists else 0):
            (places, _), ranks = self.chance.choice(self.lists), npc.point.ranks
            shuffled = self.chance.sample(places, len(places))
            old = max((place for place in shuffled if ranks[place]), key=self.uses.__getitem__, default=None)
            if old is None:
                continue
            others = (place for place in shuffled if not ranks[place] and ranks[old] in self.knobs[place].values)
            new = next((place for place in others if self.uses[place] <= self.uses[old]), None)
            if new is not None:
                npc = _no_worse(changed(npc, {old: 0, new: ranks[old]}), npc)
        for places, total in self.lists:
            for new in sorted(self.chance.sample(places, len(places)), key=self.uses.__getitem__)[: self.swaps]:
                if changes := self._spread(npc.point, places, total, new):
                    npc = _no_worse(changed(npc, changes), npc)
        self.uses.update({place for places, _ in self.lists for place in places if npc.point.ranks[place]})
        return npc

    def _spread(self, point: Point, places: list[int], total: int, new: int) -> Changes | None:
        """Takes up `new` for levels of the list's highest option, so that the list's sum stays as it is."""
        old = max(places, key=point.ranks.__getitem__)
        if point.ranks[old] <= _MODEST or point.ranks[new]:
            return None

        def shift(place: int, rank: int) -> float:
            return self.tally.effect(point, {place: rank}).totals.get(total, 0)

        freed = {-shift(old, rank): rank for rank in self.knobs[old].values if rank < point.ranks[old]}
        ways = [
            {old: freed[amount], new: rank}
            for rank in self.knobs[new].values[1 : _MODEST + 1]
            if rank <= _MODEST and (amount := shift(new, rank)) in freed
        ]
        return self.chance.choice(ways) if ways else None


def _no_worse(other: Npc | None, npc: Npc) -> Npc:
    """`other` if it scores as much as `npc` at no higher price, and otherwise `npc`."""
    if other is None or other.point.totals[PRICE] > npc.point.totals[PRICE] + 1e-9:
        return npc
    return other if other.evaluation.score >= npc.evaluation.score else npc
