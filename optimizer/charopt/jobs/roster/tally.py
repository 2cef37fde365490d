"""What a small change does to a build's score, price and rules, at a hundredth of the cost of evaluating it.

Score, price and each rule are sums of terms, and a term hangs on only a few purchases. The evaluator computes a term
once for each setting of those. The figures are floats that steer a search: its finds go to the evaluator whole.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from charopt.core import expr as x
from charopt.core.evaluator import Evaluation, budgets, spending
from charopt.core.expr import Expr
from charopt.core.graph import Order, dependencies
from charopt.core.problem import Build, Goal, Problem

SCORE, PRICE = 0, 1
"""The first two of a point's totals, as shares of the best build's. The others belong to the checks."""
_NO_LEVEL = 1_000
"""How far short a sum counts that has no value."""

Changes = Mapping[int, int]
"""New ranks, by the place of the purchase."""


@dataclass(eq=False, slots=True)
class Term:
    compute: Callable[[Evaluation], Any]
    places: frozenset[int]
    setting: Callable[[list[int]], Any]
    known: dict[Any, Any] = field(default_factory=dict)
    feeds: list[tuple[int, float]] = field(default_factory=list)
    """The totals that it is part of, each with its factor."""


@dataclass(frozen=True, slots=True)
class Check:
    """Holds while its total is 0 or more."""

    total: int
    places: frozenset[int]
    budget: bool
    gradual: bool
    """Its total tells how far off it is, not only that it fails."""


@dataclass(slots=True)
class Point:
    ranks: list[int]
    values: dict[Term, float]
    totals: list[float]

    def copy(self) -> "Point":
        return Point(list(self.ranks), dict(self.values), list(self.totals))


@dataclass(slots=True)
class Effect:
    changes: Changes
    values: dict[Term, float]
    totals: dict[int, float]
    """By how much each changes."""
    score: float
    price: float
    harm: float
    """How much further the rules are from holding, each counted on its own; not the budgets."""
    debt: float
    """The same for the budgets."""


class Tally:
    def __init__(self, problem: Problem, best: Evaluation) -> None:
        self.problem, self.order, self.sources = problem, Order(problem), best.build.sources
        self.keys = list(problem.purchases)
        self.place = {key: place for place, key in enumerate(self.keys)}
        self.checks: list[Check] = []
        self.score_unit = float(abs(best.score)) or 1.0
        self._supports = self._find_supports()
        self._terms: dict[object, Term] = {}
        self._constants = [0.0, 0.0]

        for index, goal in enumerate(problem.goals):
            self._goal(index, goal).feeds.append((SCORE, float(goal.weight) / self.score_unit))
        for name, spent in best.spent.items():
            self._add(PRICE, spending(problem, name), 1 / max(best.available.get(name, 0), spent, 10))
        needs = (x.implies(x.Has(name), trait.requires) for name, trait in problem.traits.items())
        for condition in dict.fromkeys((*(rule.condition for rule in problem.rules), *needs)):
            self._require(condition, budget=False)
        self._first_budget = len(self._constants)
        for condition in budgets(problem):
            self._require(condition, budget=True)
        self._counted = [term for term in self._terms.values() if term.feeds]
        self._touched: list[list[Term]] = [[] for _ in self.keys]
        for term in self._counted:
            for place in term.places:
                self._touched[place].append(term)

    def _find_supports(self) -> dict[x.Reference, frozenset[int]]:
        graph, purchases = dependencies(self.problem), self.problem.purchases
        supports: dict[x.Reference, frozenset[int]] = {
            x.Rank(key): frozenset([place] if len(purchases[key].values) > 1 else [])
            for key, place in self.place.items()
        }
        for step in self.order.steps:
            if step not in supports:
                cluster = self.order.clusters[step.key] if isinstance(step, x.SkillLevel) else ()
                members: list[x.Reference] = [x.SkillLevel(key) for key in cluster] or [step]
                sources = (source for member in members for source in graph.predecessors(member))
                places = frozenset[int]().union(*(supports.get(source, ()) for source in sources))
                supports |= dict.fromkeys(members, places)
        return supports

    def support(self, formulas: Iterable[Expr]) -> frozenset[int]:
        """The places of the purchases that the formulas hang on."""
        return frozenset[int]().union(*(self._supports[each] for part in formulas for each in x.references(part)))

    def term(self, name: object, formulas: Iterable[Expr], compute: Callable[[Evaluation], Any]) -> Term:
        """Anything that is computed from the formulas alone."""
        if (term := self._terms.get(name)) is None:
            places = self.support(formulas)
            setting = itemgetter(*places) if places else len
            term = self._terms[name] = Term(compute, places, setting)
        return term

    def _goal(self, index: int, goal: Goal) -> Term:
        arguments = (argument for way in goal.outcomes for argument in way.arguments)
        return self.term(index, arguments, lambda evaluation: float(max(map(evaluation.worth, goal.outcomes))))

    def _add(self, total: int, formula: Expr, factor: float) -> frozenset[int]:
        parts, constant = (formula.terms, formula.constant) if isinstance(formula, x.Sum) else (((1, formula),), 0)
        self._constants[total] += factor * constant
        for weight, part in parts:
            lacking = -_NO_LEVEL if weight > 0 else _NO_LEVEL

            def compute(evaluation: Evaluation, part: Expr = part, lacking: int = lacking) -> int:
                return lacking if (value := evaluation.value(part)) is None else value

            self.term((part, lacking), [part], compute).feeds.append((total, factor * weight))
        return self.support([formula])

    def _require(self, condition: Expr, *, budget: bool) -> None:
        for formula, sign, constant, gradual in _margins(condition, wanted=True):
            total = len(self._constants)
            self._constants.append(constant)
            self.checks.append(Check(total, self._add(total, formula, sign), budget, gradual))

    def evaluation(self, ranks: list[int]) -> Evaluation:
        return Evaluation(self.problem, Build(dict(zip(self.keys, ranks, strict=True)), self.sources), self.order)

    def read(self, term: Term, ranks: list[int]) -> Any:
        if (setting := term.setting(ranks)) not in term.known:
            term.known[setting] = term.compute(self.evaluation(ranks))
        return term.known[setting]

    def point(self, build: Evaluation) -> Point:
        ranks = [build.rank(key) for key in self.keys]
        point = Point(ranks, {term: self.read(term, ranks) for term in self._counted}, list(self._constants))
        for term, value in point.values.items():
            for total, factor in term.feeds:
                point.totals[total] += factor * value
        return point

    def effect(self, point: Point, changes: Changes) -> Effect:
        ranks = list(point.ranks)
        for place, rank in changes.items():
            ranks[place] = rank
        values: dict[Term, float] = {}
        totals: dict[int, float] = {}
        evaluation = None
        for place in changes:
            for term in self._touched[place]:
                if (value := term.known.get(setting := term.setting(ranks))) is None:
                    evaluation = evaluation or self.evaluation(ranks)
                    value = term.known[setting] = term.compute(evaluation)
                if (more := value - point.values[term]) and term not in values:
                    values[term] = value
                    for total, factor in term.feeds:
                        totals[total] = totals.get(total, 0) + factor * more
        harm = debt = 0.0
        for total, more in totals.items():
            if total > PRICE and more < 0 and (after := point.totals[total] + more) < 0:
                if total < self._first_budget:
                    harm -= max(after, more)
                else:
                    debt -= max(after, more)
        return Effect(changes, values, totals, totals.get(SCORE, 0), totals.get(PRICE, 0), harm, debt)

    def apply(self, point: Point, effect: Effect) -> None:
        for place, rank in effect.changes.items():
            point.ranks[place] = rank
        point.values.update(effect.values)
        for total, more in effect.totals.items():
            point.totals[total] += more

    def failing(self, point: Point) -> Check | None:
        """The first check that fails. The budgets come last."""
        totals = point.totals
        return next((check for check in self.checks if totals[check.total] < 0), None)


def _margins(condition: Expr, *, wanted: bool) -> Iterator[tuple[Expr, int, int, bool]]:
    """(formula, sign, constant, gradual) for each `sign * formula + constant >= 0` that the condition comes to."""
    match condition:
        case x.Const(value) if bool(value) == wanted:
            pass
        case x.AtLeast(value, threshold):
            yield (value, 1, -threshold, True) if wanted else (value, -1, threshold - 1, True)
        case x.Sum(((-1, inner),), 1):
            yield from _margins(inner, wanted=not wanted)
        case x.Max((inner, x.Const(0))) if wanted:
            yield from _margins(inner, wanted=wanted)
        case x.Min(options) | x.Max(options) if isinstance(condition, x.Min) == wanted:
            for option in options:
                yield from _margins(option, wanted=wanted)
        case _:
            yield (condition, 1, -1, False) if wanted else (condition, -1, 0, False)
