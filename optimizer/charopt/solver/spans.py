"""The range of every value, narrowed by what the rules and budgets allow. Short ranges make short ladders."""

import itertools
import math
import time
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, assert_never

from charopt.core import expr as x
from charopt.core.evaluator import budgets, spending
from charopt.core.expr import Expr
from charopt.core.graph import Order, definition
from charopt.core.problem import Problem
from charopt.core.skills import levels_bought, price

FAR = 10**9
_PLAIN_BOUND_SECONDS = 1.0
_MOST_COMBINATIONS = 20_000


class Impossible(Exception):
    """The ranges alone show that no build meets the rules."""


class Span(NamedTuple):
    """The value lies in `low..high`, or is None if `optional`. With `low > high` it is always None."""

    low: int
    high: int
    optional: bool = False


_NONE = Span(FAR, -FAR, True)
_ANY = Span(-FAR, FAR, True)


class Spans:
    """Ranges that every legal build keeps to. Raises `Impossible`."""

    def __init__(self, problem: Problem, order: Order) -> None:
        self.problem, self.order = problem, order
        self.ranks: dict[str, Sequence[int]] = {key: each.values for key, each in problem.purchases.items()}
        self.limits: dict[Expr, Span] = {}
        """What the rules say of the levels of traits and skills."""
        self.skill_points = FAR
        """The most that all skills together can be given."""
        self._known: dict[Expr, Span] = {}
        if not all(self.ranks.values()):
            raise Impossible
        # The second round passes on what the first found, such as the price of the minimums.
        for _ in range(2):
            for condition in (*(rule.condition for rule in problem.rules), *budgets(problem)):
                self._narrow(condition, Span(1, FAR))
            self.refresh()

    def refresh(self) -> None:
        self._known.clear()

    def of(self, expr: Expr) -> Span:
        if (span := self._known.get(expr)) is None:
            span = self._compute(expr)
            if limit := self.limits.get(expr):
                span = Span(max(span.low, limit.low), min(span.high, limit.high), span.optional and limit.optional)
            if span.low > span.high:
                if not span.optional:
                    raise Impossible
                span = _NONE
            self._known[expr] = span
        return span

    def values(self, expr: Expr) -> Sequence[int]:
        """The values other than None, or more."""
        if isinstance(expr, x.Rank):
            return self.ranks[expr.key]
        return range(self.of(expr).low, self.of(expr).high + 1)

    def _compute(self, expr: Expr) -> Span:
        match expr:
            case x.Const(value):
                return _NONE if value is None else Span(value, value)
            case x.Rank(key):
                return Span(self.ranks[key][0], self.ranks[key][-1])
            case x.Level() | x.Has():
                return self.of(definition(self.problem, expr))
            case x.SkillLevel(key):
                return self._skills(self.order.clusters[key])[key]
            case x.Sum(terms, constant):
                parts = [(factor, self.of(part)) for factor, part in terms]
                if any(part.low > part.high for _, part in parts):
                    return _NONE
                low = constant + sum(k * (part.low if k > 0 else part.high) for k, part in parts)
                high = constant + sum(k * (part.high if k > 0 else part.low) for k, part in parts)
                return Span(low, high, any(part.optional for _, part in parts))
            case x.Max(options):
                spans = list(map(self.of, options))
                sure = [span.low for span in spans if not span.optional]
                return Span(max(sure) if sure else min(s.low for s in spans), max(s.high for s in spans), not sure)
            case x.Min(options):
                lows, highs, optionals = zip(*map(self.of, options), strict=True)
                return Span(min(lows), min(highs), any(optionals))
            case x.AtLeast(value, threshold):
                span = self.of(value)
                return Span(int(span.low >= threshold and not span.optional), int(span.low <= span.high >= threshold))
            case x.When(condition, value):
                gate, span = self.of(condition), self.of(value)
                return Span(span.low, span.high, span.optional or not gate.low) if gate.high > 0 else _NONE
            case x.Table(function, arguments):
                optional = any(self.of(argument).optional for argument in arguments)
                axes = [self.values(argument) for argument in arguments]
                if math.prod(map(len, axes)) > _MOST_COMBINATIONS:
                    return Span(-FAR, FAR, optional)
                results = list(itertools.starmap(function, itertools.product(*axes)))
                return Span(min(results), max(results), optional) if results else _NONE
            case _:
                assert_never(expr)

    def _skills(self, cluster: tuple[str, ...]) -> dict[str, Span]:
        skills = [self.problem.skills[key] for key in cluster]
        spans, gains, highest = {}, {}, -FAR
        for skill in skills:
            first, floor, points = self.of(skill.first), self.of(skill.floor), self.ranks[skill.key]
            outside = [
                self.of(x.SkillLevel(default.source) + default.modifier)
                for default in skill.defaults
                if default.source not in cluster
            ]
            sure = levels_bought(skill.steps, points[0])
            lows = [*([first.low + sure - 1] if sure else []), *([] if floor.optional else [floor.low])]
            low = max(lows) if lows else -FAR if skill.defaults else min(first.low, floor.low)
            start = max(first.high - 1, floor.high, *(span.high for span in outside))
            high = start + levels_bought(skill.steps, min(points[-1], self.skill_points))
            spans[skill.key] = Span(low, high, not lows)
            highest = max(highest, start)
            gains[skill.key] = max(high - start + max((default.modifier for default in skill.defaults), default=0), 0)
        if len(cluster) > 1:
            # Each skill on a chain of defaults adds at most what its own points buy, and all share one budget.
            steps = min(skill.steps for skill in skills)
            rises = sum(max(max(d.modifier for d in s.defaults) + levels_bought(steps, steps[-1]), 0) for s in skills)
            by_budget = highest + levels_bought(steps, self.skill_points) + rises
            by_points = max(span.high for span in spans.values()) + sum(gains.values())
            spans = {key: span._replace(high=min(by_budget, by_points)) for key, span in spans.items()}
        worst = min(min(self.of(skill.first).low, self.of(skill.floor).low) for skill in skills)
        for skill in skills:
            if spans[skill.key].low == -FAR:
                # A source has points, so it stands at its first level or higher.
                lows = [self.of(self.problem.skills[d.source].first).low + d.modifier for d in skill.defaults]
                spans[skill.key] = spans[skill.key]._replace(low=min(worst, *lows))
        for key, span in spans.items():
            limit = self.limits.get(x.SkillLevel(key), _ANY)
            low, high = max(span.low, limit.low), min(span.high, limit.high)
            if low <= high:
                self._known[x.SkillLevel(key)] = Span(low, high, span.optional and limit.optional)
        return spans

    def _narrow(self, expr: Expr, limit: Span) -> None:
        """Record that the value keeps to `limit`, and pass that on to what it is made of."""
        low, high, optional = limit
        match expr:
            case x.Const(value):
                if (not optional) if value is None else not low <= value <= high:
                    raise Impossible
            case x.Rank(key):
                values = self.ranks[key]
                self.ranks[key] = values[bisect_left(values, low) : bisect_right(values, high)]
                if not self.ranks[key]:
                    raise Impossible
                self._known.pop(expr, None)
            case x.Level() | x.Has() | x.SkillLevel():
                old = self.limits.get(expr, _ANY)
                self.limits[expr] = Span(max(low, old.low), min(high, old.high), optional and old.optional)
                self._known.pop(expr, None)
                if not isinstance(expr, x.SkillLevel):
                    self._narrow(definition(self.problem, expr), limit)
            case x.Sum():
                self._narrow_sum(expr, limit)
            case x.Max(options):
                able = [option for option in options if self.of(option).high >= low]
                for option in options:
                    only = not optional and able == [option]
                    self._narrow(option, Span(low if only else -FAR, high, not only))
            case x.Min(options) if not optional:
                for option in options:
                    self._narrow(option, Span(low, FAR))
            case x.AtLeast(value, threshold) if low >= 1 or high <= 0:
                self._narrow(value, Span(threshold, FAR) if low >= 1 else Span(-FAR, threshold - 1, True))
            case x.When(condition, value) if not optional:
                self._narrow(condition, Span(1, FAR))
                self._narrow(value, limit)
            case x.Table(function, [argument]) if len(values := self.values(argument)) <= _MOST_COMBINATIONS:
                fitting = [value for value in values if low <= function(value) <= high]
                self._narrow(argument, Span(fitting[0], fitting[-1], optional) if fitting else Span(1, 0, optional))

    def _narrow_sum(self, total: x.Sum, limit: Span) -> None:
        parts = [(factor, part, self.of(part)) for factor, part in total.terms]
        optional = sum(span.optional for _, _, span in parts)
        if any(span.low > span.high for _, _, span in parts) or (limit.optional and optional > 1):
            return
        least = total.constant + sum(min(k * span.low, k * span.high) for k, _, span in parts)
        most = total.constant + sum(max(k * span.low, k * span.high) for k, _, span in parts)
        room_up, room_down = limit.high - least, most - limit.low
        for factor, part, span in parts:
            if limit.optional and optional and not span.optional:
                continue  # the sum may be None instead, whatever this part is
            up, down = (room_up, room_down) if factor > 0 else (room_down, room_up)
            low, high = span.high - down // abs(factor), span.low + up // abs(factor)
            if low > span.low or high < span.high or (span.optional and not limit.optional):
                self._narrow(part, Span(low, high, limit.optional))
        points = [
            (k, span.low) for k, part, span in parts if isinstance(part, x.Rank) and part.key in self.problem.skills
        ]
        if len(points) == len(self.problem.skills) and all(k >= 1 for k, _ in points) and not optional:
            self.skill_points = min(self.skill_points, room_up + sum(low for _, low in points))

    def trim_points(self, key: str, level: int, wanted: int) -> None:
        """Leave a skill no more points than reach `level` from its lowest start, or than `wanted`."""
        skill, values = self.problem.skills[key], self.ranks[key]
        most = max(price(skill.steps, level - self.of(skill.first).low), wanted)
        self.ranks[key] = values[: bisect_left(values, most) + 1]


def plain_bound(problem: Problem, order: Order) -> Fraction | None:
    """The score with every goal at its own best or, without goals, minus the least cost. None if that takes long."""
    try:
        spans = Spans(problem, order)
        if not problem.goals:
            return Fraction(-spans.of(spending(problem, problem.currencies[0].name)).low)
        bound, deadline = Fraction(0), time.monotonic() + _PLAIN_BOUND_SECONDS
        for goal in problem.goals:
            tables = [(way.function, [spans.values(each) for each in way.arguments]) for way in goal.outcomes]
            if any(math.prod(map(len, axes)) > _MOST_COMBINATIONS // 10 for _, axes in tables):
                return None
            best = Fraction(0)
            for worth in (function(*values) for function, axes in tables for values in itertools.product(*axes)):
                if time.monotonic() > deadline:
                    return None
                best = max(best, Fraction(worth))
            bound += goal.weight * best
        return bound
    except Impossible:
        return None
