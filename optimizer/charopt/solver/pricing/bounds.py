"""The bound on every row, and the smaller problem that the bounds leave."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from charopt.core import expr as x
from charopt.core.evaluator import Evaluation
from charopt.core.problem import Problem, Rule
from charopt.solver.pricing.arrays import Floats, Indices, distinct
from charopt.solver.pricing.forests import NEVER
from charopt.solver.pricing.groups import Choices, Method
from charopt.solver.pricing.rows import Rows

# Prices come from a grid, so that rows with the same setting of a group share its profit.
_PRICE_STEPS, _PRICE_RATIO = 244, 1.06
_ROWS_TUNED_AT_ONCE = 8
_MOST_TUNINGS = 12
# Where one row takes more array elements than this, rows are tuned one at a time, in coarser steps.
_LITTLE_WORK = 2e6


@dataclass(frozen=True)
class Narrowed:
    problem: Problem
    tops: Mapping[str, int]
    """No skill needs a higher rung."""


class Scale:
    """A build's merit is its score less `tie` times its cost, so a better build has at least `tie` more."""

    def __init__(self, rows: Rows) -> None:
        worths = [Fraction(worth) for group, _ in rows.groups for worth in group.worths]
        numerator, denominator = math.gcd(*(w.numerator for w in worths)), math.lcm(*(w.denominator for w in worths))
        self.unit = Fraction(numerator or 1, denominator)
        """Every score is a multiple of this."""
        self.tie = float(self.unit / (max(rows.most_cost - rows.least_cost, 0) + 1)) if numerator else 1.0
        size = float(max(map(abs, worths), default=0)) * len(rows.problem.goals)
        grid = size / _PRICE_RATIO ** np.arange(_PRICE_STEPS if size else 0)[::-1]
        self.prices: Floats = np.array([0, *grid], dtype=float)
        """What a point of the budget may be worth, beside `tie`."""
        self.size = size
        """No score is further from 0."""
        self.set_budget(rows)

    def set_budget(self, rows: Rows) -> None:
        """Follow the rows to a lower budget. The prices stay, and with them the profits that the groups know."""
        self._budget = rows.most_cost if rows.problem.goals else 0
        reach = abs(rows.most_cost) + abs(rows.least_cost)
        self.credits: Floats = self.prices * rows.most_cost + 1e-11 * (self.size + (self.prices + self.tie) * reach)
        """The budget at each price, and more than rounding can lose."""

    def first_objective(self, merit: float) -> Fraction | None:
        """The highest score, or without goals the highest negated cost, that a build of no more merit can have."""
        if not math.isfinite(merit):
            return None
        return (Fraction(merit) + Fraction(self.tie) * self._budget) // self.unit * self.unit

    def merit(self, evaluation: Evaluation) -> float:
        return float(evaluation.score) - self.tie * sum(evaluation.spent.values())


class Bounds:
    """At any price of a point, no build of a row has more merit than its groups' profits and the budget are worth.

    That is only an estimate if a group's method is `cut`.
    """

    def __init__(self, rows: Rows, scale: Scale, methods: Sequence[Method], tick: Callable[[], None]) -> None:
        self.rows, self.scale, self.methods, self.tick = rows, scale, methods, tick
        self._thrifty = sum(g.work(method) for (g, _), method in zip(rows.groups, methods, strict=True)) > _LITTLE_WORK
        self.bound = np.full(rows.count, NEVER)
        self.price = np.full(rows.count, len(scale.prices) // 2)
        """The place in the grid at which each row has its bound."""
        self.tuned = np.full(rows.count, len(scale.prices) == 1)

    def admit(self, rows: Indices, price: int) -> None:
        """Bound these rows at one price. The others count as ruled out."""
        self.price[rows] = price
        self.bound[rows] = self._evaluate(rows, self.price[rows])

    def admit_all(self) -> None:
        middle = np.array([self.rows.count // 2])
        self.admit(middle, self.price[0])
        self._tune(middle, NEVER, 81)
        self.admit(np.arange(self.rows.count), self.price[middle[0]])

    def follow(self, credits: Floats) -> None:
        """Move the bounds from these `credits` to the scale's present ones. Their prices may no longer be the best."""
        self.bound += (self.scale.credits - credits)[self.price]
        self.tuned[:] = len(self.scale.prices) == 1

    def best_rows(self, count: int) -> Indices:
        return np.argsort(-self.bound, kind="stable")[:count]

    def _evaluate(self, rows: Indices, prices: Indices) -> Floats:
        cases: dict[frozenset[str], tuple[Indices, Floats, Indices]] = {}
        sums: dict[frozenset[str], Floats | int] = {}
        for (group, reads), method in zip(self.rows.groups, self.methods, strict=True):
            if reads not in cases:
                cases[reads] = self._cases(reads, rows, prices)
            sums[reads] = sums.get(reads, 0) + group.best(*cases[reads][:2], method, self.tick)
        return sum((np.take(profit, cases[reads][2]) for reads, profit in sums.items()), self.scale.credits[prices])

    def _cases(self, reads: frozenset[str], rows: Indices, prices: Indices) -> tuple[Indices, Floats, Indices]:
        """The different (setting, price) among the rows, and which each row has."""
        settings = self.rows.settings(reads)[1][rows]
        chosen, inverse = distinct([settings, prices])
        return settings[chosen], self.scale.prices[prices[chosen]] + self.scale.tie, inverse

    def _try(self, rows: Indices, prices: Indices) -> None:
        """Try a line of prices on each row, and keep the best."""
        prices = np.clip(prices, 0, len(self.scale.prices) - 1)
        bounds = self._evaluate(np.repeat(rows, prices.shape[1]), prices.ravel()).reshape(prices.shape)
        at = np.arange(len(rows)), bounds.argmin(axis=1)
        lower = bounds[at] < self.bound[rows]
        self.bound[rows[lower]], self.price[rows[lower]] = bounds[at][lower], prices[at][lower]

    def _tune(self, rows: Indices, least: float, step: int = 3) -> None:
        """A row's bound is convex in the price, so steps of shrinking size find its lowest, or one below `least`."""
        rows = rows[~self.tuned[rows]]
        self.tuned[rows] = True
        steps, reach = np.full(len(rows), step), 1 if self._thrifty else 2
        while len(rows):
            before = self.price[rows]
            self._try(rows, before[:, None] + steps[:, None] * np.array([-1, 1, -2, 2][: 2 * reach]))
            steps = np.where(abs(self.price[rows] - before) == reach * steps, steps * (reach + 1), steps // 3)
            going = (steps > 0) & (self.bound[rows] >= least)
            rows, steps = rows[going], steps[going]

    def threshold(self, gap: float, least: float) -> float:
        """The merit that is `gap` points below the best bound, or `least` if that is more. Tunes the rows above it."""
        for _ in range(_MOST_TUNINGS):
            tuned = np.where(self.tuned, self.bound, NEVER)
            best = int(tuned.argmax())
            point = self.scale.prices[self.price[best]] + self.scale.tie
            threshold = max(least, float(tuned[best] - gap * point), -1e300)
            waiting = np.nonzero(~self.tuned & (self.bound >= threshold))[0]
            if not len(waiting):
                break
            self.lower(waiting, threshold)
        return threshold

    def lower(self, rows: Indices, least: float) -> None:
        """Tune the highest of these rows, and try the price found on the others: like rows have a like best price."""
        batch = rows[np.argsort(-self.bound[rows], kind="stable")[: 1 if self._thrifty else _ROWS_TUNED_AT_ONCE]]
        self._tune(batch, least)
        if len(rows) > len(batch):
            self._try(rows, np.full((len(rows), 1), self.price[batch[self.bound[batch].argmax()]]))

    def narrow(self, thresholds: Floats) -> Narrowed | None:
        """A problem that has a build as good as any whose merit reaches its row's threshold. None if none does."""
        rows = np.nonzero(self.bound >= thresholds)[0]
        if not len(rows):
            return None
        left: dict[str, Choices] = {}
        for (group, reads), method in zip(self.rows.groups, self.methods, strict=True):
            settings, prices, inverse = self._cases(reads, rows, self.price[rows])
            # A group may fall short of its best by what the row's bound has to spare.
            spare = np.zeros(len(settings))
            np.maximum.at(spare, inverse, self.bound[rows] - thresholds[rows])
            left |= group.choices(settings, prices, spare, method, self.tick)
        return self._narrowed(rows, left)

    def _narrowed(self, rows: Indices, left: Mapping[str, Choices]) -> Narrowed:
        problem = self.rows.problem
        purchases, skills, rules, tops = dict(problem.purchases), dict(problem.skills), [], {}
        for key, column in self.rows.columns.items():
            purchases[key] = replace(purchases[key], values=np.unique(column[rows]).tolist())
        # The bounds do not know that these may be needed as prerequisites.
        joined = {key for support in self.rows.terms.left_out for key in support.skills}
        for key, choices in left.items():
            skill, points = skills[key], purchases[key].values
            skills[key] = replace(skill, defaults=tuple(d for d in skill.defaults if d.source in choices.sources))
            if key in joined:
                continue
            if len(choices.trained) == 1:
                points = points[points[0] < 1 :] if True in choices.trained else points[:1]
                purchases[key] = replace(purchases[key], values=points)
            levels = [level for level in choices.levels if level is not None]
            tops[key] = max(levels, default=x.FAR_BELOW)
            if levels and None not in choices.levels:
                rules.append(Rule(x.at_least(x.SkillLevel(key), min(levels)), "narrowed"))
        return Narrowed(replace(problem, purchases=purchases, skills=skills, rules=(*problem.rules, *rules)), tops)
