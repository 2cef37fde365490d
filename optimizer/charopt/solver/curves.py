"""The best score at every cost at once, for one setting of the shared purchases.

Pricing says which few settings can be best at a budget, and neighbouring budgets mostly have the same ones. So each
is solved once, as a knapsack over its groups of skills. The groups' tables allow more builds than the rules do, never
fewer: a build from here is the best only if the evaluator bears it out.
"""

import copy
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np

from charopt.core.problem import Build
from charopt.solver.pricing.bounds import Bounds
from charopt.solver.pricing.forests import NEVER
from charopt.solver.pricing.groups import Group
from charopt.solver.pricing.terms import Part

_MOST_PAIRS = 500_000
"""A group that takes more sums than this is quicker left to CP-SAT."""
_MOST_UNITS = 2**40
"""Scores are counted in whole units, which floating point has to hold and to round correctly."""


class TooLarge(Exception):
    """Curves would be slower than a search at each budget, or not exact."""


class _Pick(NamedTuple):
    key: str
    rank: int
    source: str | None = None


Option = tuple[int, int, Any]
"""A cost, a score in units, and what is bought: a `_Pick`, or nested tuples of them."""
_NOTHING: list[Option] = [(0, 0, ())]


def _worthwhile(options: Iterable[Option]) -> list[Option]:
    """By rising cost, without those that score no more than a cheaper one."""
    kept: list[Option] = []
    for option in sorted(options, key=lambda option: (option[0], -option[1])):
        if not kept or option[1] > kept[-1][1]:
            kept.append(option)
    return kept


def _picks(bought: Any) -> Iterator[_Pick]:
    if isinstance(bought, _Pick):
        yield bought
    else:
        for part in bought:
            yield from _picks(part)


class _GroupOptions:
    """A group's worthwhile options at one setting. As in `forests.py`, sets of skills are bit masks."""

    def __init__(self, group: Group, parts: Sequence[Part], setting: int, unit: float) -> None:
        self.group, self.parts, self.setting, self.unit = group, parts, setting, unit
        self.pairs = 0
        self._own, self._trees, self._forests = cache(self._own_options), cache(self._tree), cache(self._forest)
        if group.keys:
            bare = copy.copy(group)
            bare.parts = []  # so that the profit at a price of 1 is minus the points
            profits, places = bare._profits(np.array([setting]), np.ones(1))
            self.points, self.places = (-profits.trained[..., 0]).tolist(), places[..., 0].tolist()

    def all(self) -> list[Option]:
        return self._forests((1 << len(self.group.keys)) - 1, None, 0) if self.group.keys else self._own(0, 0)

    def _both(self, first: list[Option], second: list[Option]) -> list[Option]:
        if first is _NOTHING or second is _NOTHING:
            return second if first is _NOTHING else first
        self.pairs += len(first) * len(second)
        if self.pairs > _MOST_PAIRS:
            raise TooLarge
        best: dict[int, Option] = {}
        for (cost, score, bought), (more, gain, other) in itertools.product(first, second):
            if cost + more not in best or score + gain > best[cost + more][1]:
                best[cost + more] = cost + more, score + gain, (bought, other)
        return _worthwhile(best.values())

    def _own_options(self, skill: int, state: int) -> list[Option]:
        """What hangs on a skill that is in this state: goals, rules, and purchases such as its techniques."""
        options, purchases = _NOTHING, self.group.problem.purchases
        for part, (owner, scores, costs) in zip(self.parts, self.group.parts, strict=True):
            if owner == skill:
                choices = itertools.product(*([_Pick(key, rank) for rank in purchases[key].values] for key in part.own))
                rows = zip(costs[:, state, self.setting].tolist(), scores[:, state, self.setting].tolist(), strict=True)
                legal = (
                    (round(cost), round(score / self.unit), picks)
                    for (cost, score), picks in zip(rows, choices, strict=True)
                    if score > NEVER
                )
                options = self._both(options, _worthwhile(legal))
        return options

    def _forest(self, skills: int, source: int | None, level: int) -> list[Option]:
        """The skills as trees of defaults, whose tops all default from `source` at that level, or all from nothing."""
        if not skills:
            return _NOTHING
        first = skills & -skills
        trees = (tree for tree in range(first, skills + 1) if tree & first and not tree & ~skills)
        splits = ((options, skills ^ tree) for tree in trees if (options := self._trees(tree, source, level)))
        return _worthwhile(
            option for options, rest in splits for option in self._both(options, self._forests(rest, source, level))
        )

    def _tree(self, skills: int, source: int | None, source_level: int) -> list[Option]:
        group, options = self.group, []
        for top, key in enumerate(group.keys):
            if not skills >> top & 1 or (source is not None and source not in group.offers[top]):
                continue
            default = 0 if source is None else int(group.offers[top][source][source_level])
            link, below = None if source is None else group.keys[source], skills ^ 1 << top
            place = self.places[top][default]
            may_idle = not below and group.points[0, top] < 1 and group.defaults[place] <= group.highs[top]
            if may_idle and (source is None or place != self.places[top][0]):
                options += self._both([(0, 0, _Pick(key, 0, link))], self._own(top, place))
            for level, points in enumerate(self.points[top][default]):
                if points < -NEVER and (own := self._own(top, len(group.defaults) + level)):
                    trained: list[Option] = [(int(points), 0, _Pick(key, int(points), link))]
                    options += reduce(self._both, (trained, own, self._forests(below, top, level)))
        return _worthwhile(options)


class Curves:
    """For exact `bounds`, and budgets no higher than theirs is now. Raises `TooLarge`, also from `add`."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds, self.rows, self.unit = bounds, bounds.rows, float(bounds.unit)
        if bounds._size > _MOST_UNITS * self.unit:
            raise TooLarge
        parts = self.rows.terms.parts
        alone = iter([part for part in parts if part.skill is None])
        self._parts = [
            [part for part in parts if part.skill in group.keys] if group.keys else [next(alone)]
            for group, _ in bounds.groups
        ]
        self._options: dict[tuple[int, int], list[Option]] = {}
        self.solved = np.zeros(self.rows.count, dtype=bool)
        self._least, self._most = self.rows.least_cost, self.rows.most_cost
        self._scores = np.full(self._most - self._least + 1, NEVER)
        """By cost: the best score of the solved rows. `_best_rows` has the row."""
        self._best_rows = np.zeros(len(self._scores), dtype=np.intp)

    def _groups(self, row: int) -> Iterator[list[Option]]:
        for index, (group, reads) in enumerate(self.bounds.groups):
            setting = int(self.rows.settings(reads)[1][row])
            if (index, setting) not in self._options:
                self.bounds.tick()
                self._options[index, setting] = _GroupOptions(group, self._parts[index], setting, self.unit).all()
            yield self._options[index, setting]

    def _knapsack(self, groups: list[list[Option]], most: int) -> tuple[int, list[Any]]:
        """The cost of the cheapest options, and after each group the best score by what is spent beyond that."""
        least = sum(options[0][0] for options in groups)
        width = most - least + 1
        tables = [np.where(np.arange(max(width, 0)), NEVER, 0.0)]
        for options in groups:
            (cheapest, base, _), *dearer = options
            before = tables[-1]
            tables.append(table := before + base)
            for cost, score, _ in dearer:
                if (extra := cost - cheapest) < width:
                    np.maximum(table[extra:], before[:-extra] + score, out=table[extra:])
        return least, tables

    def add(self, row: int, most_cost: int) -> None:
        """Solve a row for every cost up to `most_cost`."""
        if all(groups := list(self._groups(row))):
            least, tables = self._knapsack(groups, most_cost)
            if least < self._least:
                raise TooLarge
            costs = slice(least - self._least, least - self._least + len(tables[-1]))
            better = tables[-1] > self._scores[costs]
            self._scores[costs][better], self._best_rows[costs][better] = tables[-1][better], row
        self.solved[row] = True

    def best(self, most_cost: int) -> tuple[int, int] | None:
        """The highest score of the solved rows, in units, and its least cost."""
        scores = self._scores[: max(most_cost - self._least + 1, 0)]
        if not len(scores) or scores.max() == NEVER:
            return None
        return int(scores.max()), int(scores.argmax()) + self._least

    def build(self, cost: int) -> Build:
        """The best build of the solved rows that costs exactly this."""
        row = int(self._best_rows[cost - self._least])
        groups = list(self._groups(row))
        least, tables = self._knapsack(groups, cost)
        picks: list[_Pick] = []
        left = cost - least
        for options, before, after in reversed(list(zip(groups, tables, tables[1:], strict=False))):
            for price, score, bought in options:
                if (extra := price - options[0][0]) <= left and before[left - extra] + score == after[left]:
                    picks += _picks(bought)
                    left -= extra
                    break
        purchases = self.rows.problem.purchases
        ranks = {key: each.start if each.start in each.values else each.values[0] for key, each in purchases.items()}
        ranks |= {key: int(column[row]) for key, column in self.rows.columns.items()}
        ranks |= {pick.key: pick.rank for pick in picks}
        return Build(ranks, {pick.key: pick.source for pick in picks if pick.source})
