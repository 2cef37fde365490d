"""Variety in the choices that a template offers, such as its disadvantages, wherever it costs nothing."""

import random
from collections import Counter
from collections.abc import Callable

from charopt.jobs.roster.fitting import Fitter
from charopt.jobs.roster.tally import PRICE, Changes
from charopt.jobs.roster.walk import Npc

_SWAPS_A_ROSTER = 400
_FEWEST_SWAPS, _MOST_SWAPS = 3, 40


class Remix:
    """A list of choices shows in a problem as bookkeeping purchases under one rule on their sum."""

    def __init__(self, fitter: Fitter, count: int, chance: random.Random) -> None:
        self.knobs, self.chance = fitter.knobs, chance
        ledger = {place for place, knob in fitter.knobs.items() if not knob.trait}
        lists = (check.places & ledger for check in fitter.tally.checks if check.gradual and not check.budget)
        self.lists = [sorted(places) for places in dict.fromkeys(lists) if len(places) > 1]
        self.swaps = min(max(_SWAPS_A_ROSTER // count, _FEWEST_SWAPS), _MOST_SWAPS)
        self.uses: Counter[int] = Counter()

    def varied(self, npc: Npc, changed: Callable[[Npc, Changes], Npc | None]) -> Npc:
        """The NPC with choices that the roster has less of, at no loss of score and no higher price."""
        for _ in range(self.swaps if self.lists else 0):
            places, ranks = self.chance.choice(self.lists), npc.point.ranks
            shuffled = self.chance.sample(places, len(places))
            old = max((place for place in shuffled if ranks[place]), key=self.uses.__getitem__, default=None)
            if old is None:
                continue
            others = (place for place in shuffled if not ranks[place] and ranks[old] in self.knobs[place].values)
            new = next((place for place in others if self.uses[place] <= self.uses[old]), None)
            if new is not None and (other := changed(npc, {old: 0, new: ranks[old]})):
                no_dearer = other.point.totals[PRICE] <= npc.point.totals[PRICE] + 1e-9
                npc = other if no_dearer and other.evaluation.score >= npc.evaluation.score else npc
        self.uses.update({place for places in self.lists for place in places if npc.point.ranks[place]})
        return npc
