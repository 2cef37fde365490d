"""The bound on every setting of the shared purchases, and the smaller problem that the bounds leave."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import networkx as nx
import numpy as np

from charopt.core import expr as x
from charopt.core.evaluator import Evaluation, spending
from charopt.core.expr import Expr
from charopt.core.problem import Goal, Problem, Rule
from charopt.solver.pricing.arrays import Arrays, Floats, Indices, distinct
from charopt.solver.pricing.forests import NEVER
from charopt.solver.pricing.groups import Choices, Group
from charopt.solver.pricing.terms import Inseparable, Terms
from charopt.solver.spans import Spans

_MOST_ROWS = 300_000
# Prices come from a grid, so that rows with the same setting of a group share its profit.
_PRICE_STEPS, _PRICE_RATIO = 244, 1.06
_ROWS_TUNED_AT_ONCE = 12
_MOST_TUNINGS = 12


@dataclass(frozen=True)
class Narrowed:
    problem: Problem
    tops: Mapping[str, int]
    """No skill needs a higher rung."""


class Rows:
    """Every affordable combination of the shared purchases. Raises `Inseparable`."""

    def __init__(self, problem: Problem, spans: Spans, tops: Mapping[str, int], most_cost: int | None) -> None:
        """`most_cost` is what a build of interest spends at most, where that is less than the budget."""
        if len(problem.currencies) > 1 or not problem.skills:
            raise Inseparable
        purchases = {key: replace(each, values=spans.ranks[key]) for key, each in problem.purchases.items()}
        self.problem, self.spans, self.tops = replace(problem, purchases=purchases), spans, tops
        self.terms = Terms(self.problem)
        currency = problem.currencies[0]
        self.least_cost, self.most_cost, _ = spans.of(spending(problem, currency.name))
        for limit in (currency.available and spans.of(currency.available).high, most_cost):
            self.most_cost = self.most_cost if limit is None else min(self.most_cost, limit)
        self.columns: dict[str, Indices] = {}
        self.count = 1
        spent = np.array([float(self.least_cost)])
        for key in self.terms.shared:
            spent = self._extend(key, spent)
        self._settings: dict[frozenset[str], tuple[Indices, Indices]] = {}

    def _extend(self, key: str, spent: Floats) -> Floats:
        values = np.array(self.problem.purchases[key].values)
        if self.count * len(values) > _MOST_ROWS * 4:
            raise Inseparable
        columns = {other: np.repeat(column, len(values)) for other, column in self.columns.items()}
        columns[key], spent = np.tile(values, self.count), np.repeat(spent, len(values))
        arrays = Arrays(self.problem, {x.Rank(other): column.astype(float) for other, column in columns.items()})
        allowed = np.ones(len(spent), dtype=bool)
        for term in self.terms.terms:
            support = term.support
            if key in support.purchases and support.purchases <= columns.keys() and not support.skills:
                if term.kind == "cost" and not isinstance(term.content, Goal):
                    spent = spent + arrays.of(term.content) - self.spans.of(term.content).low
                elif not isinstance(term.content, Goal):
                    allowed &= arrays.of(term.content) >= 1
        allowed &= spent <= self.most_cost
        self.columns, self.count = {other: column[allowed] for other, column in columns.items()}, int(allowed.sum())
        if not 0 < self.count <= _MOST_ROWS:
            raise Inseparable
        return spent[allowed]

    def settings(self, keys: frozenset[str]) -> tuple[Indices, Indices]:
        """A row for each setting of these purchases, and the setting of every row."""
        if keys not in self._settings:
            columns = [self.columns[key] for key in sorted(keys)] or [np.zeros(self.count, dtype=np.intp)]
            self._settings[keys] = distinct(columns)
        return self._settings[keys]

    def clusters(self, largest: int) -> tuple[list[list[str]], bool]:
        """The skills in groups of `largest` at most, and whether no default had to be cut for that."""
        skills, whole = self.problem.skills, True
        groups = nx.utils.UnionFind(skills)
        links = [(d.modifier, key, d.source) for key, skill in skills.items() for d in skill.defaults]
        for _, key, source in sorted(links, key=lambda link: -link[0]):
            if groups[key] != groups[source]:
                if groups.weights[groups[key]] + groups.weights[groups[source]] <= largest:
                    groups.union(key, source)
                else:
                    whole = False
        members: dict[str, list[str]] = {}
        for key in skills:
            members.setdefault(groups[key], []).append(key)
        return list(members.values()), whole


class Bounds:
    """A build's merit is its score less `tie` times its cost, so a better build has at least `tie` more.

    At any price of a point, no build of a row has more merit than the groups' best profits plus the budget at that
    price. That holds if `exact`; otherwise defaults between groups are ignored, and the bounds are only estimates.
    """

    def __init__(self, rows: Rows, largest_group: int, tick: Callable[[], None]) -> None:
        self.rows, self.tick = rows, tick
        clusters, self.exact = rows.clusters(largest_group)
        parts, shared = rows.terms.parts, frozenset(rows.terms.shared)
        members = [(keys, [part for part in parts if part.skill in keys]) for keys in clusters]
        members += [([], [part]) for part in parts if part.skill is None]
        self.groups: list[tuple[Group, frozenset[str]]] = []
        for keys, own in members:
            supports = [*(rows.terms.bases[key] for key in keys), *(t.support for part in own for t in part.terms)]
            reads = shared & frozenset().union(*(support.purchases for support in supports))
            chosen = rows.settings(reads)[0]
            settings: dict[Expr, Floats] = {x.Rank(key): rows.columns[key][chosen].astype(float) for key in reads}
            self.groups.append((Group(rows.problem, rows.spans, rows.tops, keys, own, settings), reads))
        self.work = sum(group.work * group.count for group, _ in self.groups)

        worths = [Fraction(worth) for group, _ in self.groups for worth in group.worths]
        numerator, denominator = math.gcd(*(w.numerator for w in worths)), math.lcm(*(w.denominator for w in worths))
        self.unit = Fraction(numerator or 1, denominator)
        """Every score is a multiple of this."""
        self.tie = float(self.unit / (rows.most_cost - rows.least_cost + 1)) if numerator else 1.0
        size = float(max(map(abs, worths), default=0)) * len(rows.problem.goals)
        self._prices = np.concatenate([[0], size / _PRICE_RATIO ** np.arange(_PRICE_STEPS)[::-1]] if size else [[0.0]])
        self._size = size + self.tie * (abs(rows.most_cost) + abs(rows.least_cost))
        self._profits = [np.full((group.count, len(self._prices)), math.nan) for group, _ in self.groups]
        self._bound = np.full(rows.count, math.inf)
        self._price = np.full(rows.count, len(self._prices) // 2)
        self._tuned = np.full(rows.count, len(self._prices) == 1)

    def merit(self, evaluation: Evaluation) -> float:
        return float(evaluation.score) - self.tie * sum(evaluation.spent.values())

    def _evaluate(self, rows: Indices, prices: Indices) -> Floats:
        """The bound of each row at a place in the grid of prices, raised by more than rounding can have lost."""
        reach = abs(self.rows.most_cost) + abs(self.rows.least_cost)
        bound = self._prices[prices] * (self.rows.most_cost + 1e-10 * reach) + 1e-10 * self._size
        cases: dict[frozenset[str], tuple[Indices, Indices, Indices]] = {}
        sums: dict[frozenset[str], Floats] = {}
        for (group, reads), known in zip(self.groups, self._profits, strict=True):
            if reads not in cases:
                settings = self.rows.settings(reads)[1][rows]
                chosen, inverse = distinct([settings, prices])
                cases[reads] = settings[chosen], prices[chosen], inverse
            settings, places, _ = cases[reads]
            if (new := np.isnan(known[settings, places])).any():
                at = settings[new], places[new]
                known[at] = group.best(at[0], self._prices[at[1]] + self.tie, self.tick)
            sums[reads] = sums.get(reads, 0) + known[settings, places]
        return sum((profit[cases[reads][2]] for reads, profit in sums.items()), bound)

    def _try(self, rows: Indices, prices: Indices) -> None:
        """Try a line of prices on each row, and keep the best."""
        prices = np.clip(prices, 0, len(self._prices) - 1)
        bounds = self._evaluate(np.repeat(rows, prices.shape[1]), prices.ravel()).reshape(prices.shape)
        at = np.arange(len(rows)), bounds.argmin(axis=1)
        lower = bounds[at] < self._bound[rows]
        self._bound[rows[lower]], self._price[rows[lower]] = bounds[at][lower], prices[at][lower]

    def _tune(self, rows: Indices, step: int, least: float) -> None:
        """A row's bound is convex in the price, so steps of shrinking size find its lowest."""
        self._tuned[rows] = True
        steps = np.full(len(rows), step)
        while len(rows):
            before = self._price[rows]
            self._try(rows, before[:, None] + steps[:, None] * np.array([0, -1, 1, -2, 2]))
            steps = np.where(abs(self._price[rows] - before) == 2 * steps, steps * 3, steps // 3)
            going = (steps > 0) & (self._bound[rows] >= least)
            rows, steps = rows[going], steps[going]

    def threshold(self, gap: float, least: float) -> float:
        """The merit that is `gap` points below the best bound, or `least` if that is more."""
        if math.isinf(self._bound.max()) and self._bound.max() > 0:
            if not self._tuned.all():
                self._tune(np.array([self.rows.count // 2]), 81, NEVER)
            self._spread(np.arange(self.rows.count), self.rows.count // 2)
        for _ in range(_MOST_TUNINGS):
            tuned = np.where(self._tuned, self._bound, NEVER)
            best = int(tuned.argmax())
            threshold = max(least, tuned[best] - gap * (self._prices[self._price[best]] + self.tie), -1e300)
            waiting = np.nonzero(~self._tuned & (self._bound >= threshold))[0]
            if not len(waiting):
                break
            batch = waiting[np.argsort(-self._bound[waiting], kind="stable")[:_ROWS_TUNED_AT_ONCE]]
            self._tune(batch, 3, threshold)
            if len(waiting) > len(batch):
                self._spread(waiting, batch[self._bound[batch].argmax()])
        return float(threshold)

    def _spread(self, rows: Indices, model: int) -> None:
        """Rows that are alike have a like best price, so try one row's on the others."""
        self._try(rows, np.full((len(rows), 1), self._price[model]))

    def ceiling(self) -> Fraction | None:
        """No build has a higher score or, without goals, a higher negated cost."""
        if not math.isfinite(top := self._bound.max()):
            return None
        if not self.rows.problem.goals:
            return Fraction(math.floor(top))
        return (Fraction(top) + Fraction(self.tie) * self.rows.most_cost) // self.unit * self.unit

    def narrow(self, threshold: float) -> Narrowed | None:
        """A problem that has a build as good as any with this merit or more. None if there are no such builds."""
        rows = np.nonzero(self._bound >= threshold)[0]
        if not len(rows):
            return None
        left: dict[str, Choices] = {}
        for (group, reads), known in zip(self.groups, self._profits, strict=True):
            settings, prices = self.rows.settings(reads)[1][rows], self._price[rows]
            chosen, inverse = distinct([settings, prices])
            # A group may fall short of its best by what the row's bound has to spare.
            spare = np.zeros(len(chosen))
            np.maximum.at(spare, inverse, self._bound[rows] - threshold)
            at = settings[chosen], prices[chosen]
            left |= group.choices(at[0], self._prices[at[1]] + self.tie, known[at] - spare, self.tick)
        return self._narrowed(rows, left)

    def _narrowed(self, rows: Indices, left: Mapping[str, Choices]) -> Narrowed:
        problem = self.rows.problem
        purchases, skills, rules, tops = dict(problem.purchases), {}, [], {}
        for key, column in self.rows.columns.items():
            purchases[key] = replace(purchases[key], values=np.unique(column[rows]).tolist())
        group_of = {key: group for group, _ in self.groups for key in group.keys}
        for key, choices in left.items():
            skill, points = problem.skills[key], purchases[key].values
            kept = (d for d in skill.defaults if d.source in choices.sources or d.source not in group_of[key].keys)
            skills[key] = replace(skill, defaults=tuple(kept))
            if choices.trained != {True, False}:
                points = points[points[0] < 1 :] if True in choices.trained else points[:1]
                purchases[key] = replace(purchases[key], values=points)
            levels = [level for level in choices.levels if level is not None]
            tops[key] = max(levels, default=x.FAR_BELOW)
            if levels and None not in choices.levels:
                rules.append(Rule(x.at_least(x.SkillLevel(key), min(levels)), "narrowed"))
        skills = {key: skills[key] for key in problem.skills}
        return Narrowed(replace(problem, purchases=purchases, skills=skills, rules=(*problem.rules, *rules)), tops)
