"""How high each skill is worth modelling: above its ceiling no goal, rule or default can tell levels apart."""

from collections.abc import Callable, Iterable, Mapping
from typing import assert_never

from charopt.core import expr as x
from charopt.core.expr import Expr
from charopt.core.graph import definition
from charopt.core.problem import Number
from charopt.solver.spans import FAR, Spans


def ceilings(
    spans: Spans, objectives: Iterable[Expr], highest: Mapping[str, int], check_clock: Callable[[], None] = lambda: None
) -> dict[str, int]:
    """The ceiling of each skill, no more than `highest`. Points that could only pass it are taken out of `spans`."""
    problem, order = spans.problem, spans.order
    demand = _Demand(spans)
    for trait in problem.traits.values():
        if trait.requires != x.TRUE:
            demand.want(trait.requires)
            demand.want(trait.has)
        for cost in trait.costs.values():
            demand.want_cost(cost)
    for formula in (
        *objectives,
        *(rule.condition for rule in problem.rules),
        *(currency.available for currency in problem.currencies if currency.available),
        *(formula for skill in problem.skills.values() for formula in (skill.first, skill.floor)),
    ):
        demand.want(formula)
    for outcome in (outcome for goal in problem.goals for outcome in goal.outcomes):
        check_clock()
        demand.want_arguments(outcome.function, outcome.arguments)

    tops = {key: demand.tops.get(x.SkillLevel(key), -FAR) for key in problem.skills}
    for cluster in dict.fromkeys(reversed(order.clusters.values())):
        # A source is worth raising as far as a chain of defaults below it can use. No chain repeats a skill.
        skills = [problem.skills[key] for key in cluster]
        for _ in range(max(len(cluster) - 1, 1)):
            before = {key: min(tops[key], spans.of(x.SkillLevel(key)).high) for key in cluster}
            for skill in skills:
                for default in skill.defaults:
                    tops[default.source] = max(tops[default.source], before[skill.key] - default.modifier)
            if all(min(tops[key], spans.of(x.SkillLevel(key)).high) == before[key] for key in cluster):
                break
        for skill in skills:
            tops[skill.key] = min(tops[skill.key], spans.of(x.SkillLevel(skill.key)).high)
            for default in skill.defaults:
                if default.source not in cluster:
                    tops[default.source] = max(tops[default.source], tops[skill.key] - default.modifier)
    tops = {key: min(top, highest.get(key, FAR)) for key, top in tops.items()}
    for key, top in tops.items():
        spans.trim_points(key, top, max(demand.tops.get(x.Rank(key), 0), problem.skills[key].steps[0]))
    spans.refresh()
    return tops


class _Demand:
    def __init__(self, spans: Spans) -> None:
        self.spans = spans
        self.tops: dict[Expr, int] = {}

    def want(self, expr: Expr, top: int = FAR) -> None:
        """Record that values of `expr` up to `top` have to be told apart."""
        match expr:
            case x.Const():
                pass
            case x.Rank() | x.SkillLevel() | x.Level() | x.Has():
                if top > self.tops.get(expr, -FAR):
                    self.tops[expr] = top
                    if isinstance(expr, x.Level | x.Has):
                        self.want(definition(self.spans.problem, expr), top)
            case x.Sum(terms, constant):
                parts = [(factor, part, self.spans.of(part)) for factor, part in terms]
                least = constant + sum(min(k * span.low, k * span.high) for k, _, span in parts)
                for factor, part, span in parts:
                    rise = max(-((least - top) // factor), 0) if factor > 0 else FAR
                    self.want(part, min(span.low + rise, FAR))
            case x.Max(options) | x.Min(options):
                for option in options:
                    self.want(option, top)
            case x.AtLeast(value, threshold):
                self.want(value, max(threshold, 1 - FAR))
            case x.When(condition, value):
                self.want(condition)
                self.want(value, top)
            case x.Table(function, arguments):
                self.want_arguments(lambda *values: min(function(*values), top), arguments)
            case _:
                assert_never(expr)

    def want_cost(self, cost: Expr) -> None:
        """Paying more for a skill never helps, so its own price asks for no points."""
        for factor, part in cost.terms if isinstance(cost, x.Sum) else [(1, cost)]:
            if factor < 0 or not isinstance(part, x.Rank):
                self.want(part)

    def want_arguments(self, function: Callable[..., Number], arguments: tuple[Expr, ...]) -> None:
        if len(arguments) == 1 and 0 < len(values := self.spans.values(arguments[0])) < 10_000:
            last = function(values[-1])
            self.want(arguments[0], next((v + 1 for v in reversed(values) if function(v) != last), values[0]))
        else:
            for argument in arguments:
                self.want(argument)
