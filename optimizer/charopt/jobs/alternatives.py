"""`charopt optimize --top N`: the best build, then the best ones that really differ from all before them.

A build differs from an earlier one if it gives up enough of that one's attributes, advantages and trained skills, or
takes up enough new ones. Only traits that bear on a goal or a limit count, so that points wasted on the others do not
make a difference.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

import networkx as nx

from charopt.core import expr as x
from charopt.core.evaluator import Evaluation
from charopt.core.expr import Expr
from charopt.core.graph import dependencies
from charopt.core.problem import Problem, Rule, Trait
from charopt.errors import RequestError
from charopt.formats.request import Source, read
from charopt.jobs.differences import differences
from charopt.jobs.moves import Moves, stride
from charopt.jobs.optimize import best_build
from charopt.jobs.prepare import prepare
from charopt.jobs.results import result
from charopt.jobs.solving import DEFAULT_TIME_LIMIT, Reporter, checked_time_limit
from charopt.result import Builds, Message, Result

MOST_BUILDS = 20
_SHARE = 0.05
"""Of the points spent: a change worth less is no alternative."""
_ENOUGH_STEPS = 2
"""Where prices are in several currencies and do not compare, levels are counted instead."""
_MOST_STEPS = 4


def alternatives(
    source: Source,
    count: int = 3,
    *,
    explain: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Reporter | None = None,
) -> Builds:
    """Up to `count` builds, the best first; if there is none, the one result that says why.

    The later ones are `feasible`, with the request's own bound. Their `alternative` says what they change, and whether
    each is `proved` best among the builds that differ from all before it. `explain` explains the first.
    """
    if type(count) is not int or not 1 <= count <= MOST_BUILDS:
        raise RequestError(f"The number of builds should be a whole number from 1 to {MOST_BUILDS}, not {count!r}.")
    request = read(source)
    prepared = prepare(request, checked_time_limit(time_limit))
    first = best_build(request, prepared, time_limit, progress, explain=explain)
    details = {"kind": "alternatives"}
    if not first._basis or not (best := first._basis.evaluation):
        return Builds((first,), (), details)

    search = _Search(Moves(prepared.problem, prepared.assembly.order), best, time_limit, progress)
    search.interrupted = first.interrupted
    builds: list[Result] = [first]
    while len(builds) < count and not search.interrupted and (other := search.next()):
        made = result(prepared.assembly, "feasible", other)
        alternative = {"proved": search.proved, **differences(best, other)}
        builds.append(
            replace(made, bound=first.bound, cost_bound=first.cost_bound, details={"alternative": alternative})
        )
    if len(builds) == count:
        return Builds(tuple(builds), (), details)
    if search.proved and not search.interrupted:
        why = "no other differs from these in attributes, advantages or trained skills. List more traits in allow."
    else:
        why = f"{'the search was stopped' if search.interrupted else 'time ran out'} before another was found."
    return Builds(tuple(builds), (Message(f"Found {len(builds)} of {count} builds: {why}"),), details)


class _Search:
    def __init__(self, moves: Moves, best: Evaluation, seconds: float, progress: Reporter | None) -> None:
        self.moves, self.problem, self.seconds, self.progress = moves, moves.problem, seconds, progress
        self.found = [best]
        self.proved, self.interrupted = True, False
        bearing = _bearing(self.problem)
        self.traits = [trait for trait in moves.traits if x.Rank(trait.purchase or "") in bearing]
        self.idle: set[str] = set()
        """Traits that were raised only to be different. Raising them no longer counts."""
        self.by_price = not any(purchase.bookkeeping for purchase in self.problem.purchases.values())
        paid = sum(max(amount, 0) for name in self.problem.traits for amount in best.cost(name).values())
        self.enough = max(math.ceil(paid * _SHARE), 2) if self.by_price else _ENOUGH_STEPS

    def next(self) -> Evaluation | None:
        from charopt.solver.search import solve

        def tell(*_: object) -> None:
            if self.progress:
                self.progress(f"Looking for build {len(self.found) + 1}")

        deadline = time.monotonic() + self.seconds
        while True:
            rules = tuple(Rule(self._unlike(each), "It is too like an earlier build.") for each in self.found)
            problem = replace(self.problem, rules=(*self.problem.rules, *rules))
            solution = solve(problem, deadline - time.monotonic(), progress=tell)
            self.proved, self.interrupted = solution.status in ("optimal", "infeasible"), solution.interrupted
            if not solution.evaluation:
                return None
            other = Evaluation(self.problem, solution.evaluation.build, self.moves.order)
            self.idle.update(self._padding(other))
            if all(other.value(self._unlike(each)) for each in self.found):
                self.found.append(other)
                return other
            if not self.proved:
                return None

    def _unlike(self, earlier: Evaluation) -> Expr:
        given_up: list[Expr] = []
        taken_up: list[Expr] = []
        for trait in self.traits:
            less, more = self._changes(trait, earlier)
            given_up.append(less)
            taken_up += [] if trait.name in self.idle else [more]
        return x.any_of(x.at_least(x.total(changes), self.enough) for changes in (given_up, taken_up))

    def _changes(self, trait: Trait, earlier: Evaluation) -> tuple[Expr, Expr]:
        """How much a build has less of the trait, and how much more, in the unit of `enough`."""
        name, level = trait.name, earlier.level(trait.name)
        if trait.kind == "attribute" and level is not None:
            step = stride(trait, level)
            worth = (
                self._step_price(trait, earlier, step) if self.by_price else 1 if step == trait.scale else self.enough
            )
            steps = range(step, step * min(-(-self.enough // worth), _MOST_STEPS) + 1, step)
            return (
                x.total(x.at_most(x.Level(name), level - size) for size in steps) * worth,
                x.total(x.at_least(x.Level(name), level + size) for size in steps) * worth,
            )
        if earlier.has(name):
            size = (
                sum(earlier.cost(name).values()) if self.by_price else level if trait.kind == "skill" else self.enough
            )
            return x.negation(x.Has(name)) * min(max(abs(size or 0), 1), self.enough), x.ZERO
        if not self.by_price and trait.kind != "skill":
            return x.ZERO, x.Has(name) * self.enough
        amount = x.total(trait.costs.values()) if self.by_price else x.Level(name)
        return x.ZERO, x.Has(name) + x.all_of([x.Has(name), x.at_least(amount, self.enough)]) * (self.enough - 1)

    def _step_price(self, trait: Trait, earlier: Evaluation, step: int) -> int:
        rank = self.moves.rank_above(earlier, trait, step)
        rank = self.moves.rank_below(earlier, trait) if rank is None else rank
        moved = earlier if rank is None else self.moves.at(earlier, {trait.purchase or "": rank})
        return max(abs(sum(moved.cost(trait.name).values()) - sum(earlier.cost(trait.name).values())), 1)

    def _padding(self, build: Evaluation) -> Iterator[str]:
        """The traits that are higher than in an earlier build, though the last level does nothing."""
        for trait in self.traits:
            if any(build.value(self._changes(trait, each)[1]) for each in self.found):
                rank = self.moves.rank_below(build, trait)
                lower = None if rank is None else self.moves.at(build, {trait.purchase or "": rank})
                if lower and lower.score >= build.score and not self.moves.real_faults(lower):
                    yield trait.name


def _bearing(problem: Problem) -> set[x.Reference]:
    """The values that a goal, a rule of the request, or a prerequisite of one of those is computed from."""
    graph = dependencies(problem)
    for name, trait in problem.traits.items():
        graph.add_edges_from((source, x.Has(name)) for source in x.references(trait.requires))
        if trait.purchase:
            graph.add_edge(x.Has(name), x.Rank(trait.purchase))
    formulas = [
        argument for goal in problem.goals if goal.weight for way in goal.outcomes for argument in way.arguments
    ]
    formulas += [rule.condition for rule in problem.rules if rule.entry]
    named = {reference for formula in formulas for reference in x.references(formula) if reference in graph}
    return set(nx.multi_source_dijkstra_path_length(graph.reverse(copy=False), named)) if named else set()
