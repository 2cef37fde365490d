"""One problem at falling budgets. What does not depend on the budget is worked out once."""

import copy
from dataclasses import replace

import numpy as np

from charopt.core.evaluator import spending
from charopt.core.problem import Build, Problem
from charopt.solver.curves import Curves, TooLarge
from charopt.solver.model import Model, Strictness
from charopt.solver.pricing.arrays import Indices
from charopt.solver.pricing.bounds import Bounds
from charopt.solver.pricing.forests import NEVER
from charopt.solver.search import Progress, Solution, _Search

_LEADING_ROWS = 12
_MOST_PASSES = 300
_BELOW_ALL = -1e300


def with_less(problem: Problem, amount: int) -> Problem:
    """The problem with a budget that is lower by `amount`."""
    main, *others = problem.currencies
    assert main.available is not None
    return replace(problem, currencies=(replace(main, available=main.available - amount), *others))


class Series:
    """Whatever holds for every build of a budget also holds at a lower one: ranges, bounds and the model."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.less = 0
        self.bounds: Bounds | None = None
        self.model: Model | None = None
        self.curves: Curves | None = None
        self.drawing = True
        """False once curves have proved too large."""

    def solve(
        self, less: int, time_limit_seconds: float, *, start: Build | None = None, progress: Progress | None = None
    ) -> Solution:
        """As `search.solve`, at a budget that is `less` below the problem's. `less` may not fall between calls."""
        assert less >= self.less
        self.less = less
        return _Step(self, time_limit_seconds, progress).run(start)


class _Step(_Search):
    def __init__(self, series: Series, seconds: float, progress: Progress | None) -> None:
        super().__init__(with_less(series.problem, series.less), seconds, None, None, progress)
        self.series = series

    def solve_by_pricing(self) -> bool:
        if not (self.scored and self.problem.skills):
            return False
        if self.series.bounds is None:
            return super().solve_by_pricing()
        bounds = self._lowered(self.series.bounds)
        try:
            if self.series.drawing and self._solve_by_curves(bounds):
                return True
        except TooLarge:
            self.series.drawing = False
        _tune_leading(bounds, np.arange(bounds.rows.count), NEVER)
        return self.rounds(bounds)

    def rounds(self, bounds: Bounds) -> bool:
        proved = super().rounds(bounds)
        if bounds.exact:
            self.series.bounds = bounds
        return proved

    def _lowered(self, bounds: Bounds) -> Bounds:
        """A row's bound is its profit plus the budget at the row's price, and the profits stay as they are."""
        rows, available = bounds.rows, self.problem.currencies[0].available
        assert available is not None
        most_cost = min(rows.most_cost, rows.spans.of(available).high)
        rows.problem = replace(rows.problem, currencies=self.problem.currencies)
        bounds.tick = self.tick
        bounds._bound -= bounds._prices[bounds._price] * (rows.most_cost - most_cost)
        bounds._tuned[:] = len(bounds._prices) == 1
        rows.most_cost = most_cost
        return bounds

    def _solve_by_curves(self, bounds: Bounds) -> bool:
        """Solve each row whose bound could beat the rows solved so far. True if the evaluator bears out the best."""
        curves = self.series.curves = self.series.curves or Curves(bounds)
        most_cost = bounds.rows.most_cost
        for _ in range(_MOST_PASSES):
            self.tick()
            best = curves.best(most_cost)
            needed = best[0] * curves.unit - bounds.tie * (best[1] - 1) if best else _BELOW_ALL
            waiting = np.nonzero(~curves.solved & (bounds._bound >= needed))[0]
            if not len(waiting):
                break
            leader = int(waiting[bounds._bound[waiting].argmax()])
            if bounds._tuned[leader] or len(waiting) <= _LEADING_ROWS:
                curves.add(leader, most_cost)
            else:
                _tune_leading(bounds, waiting, needed)
        else:
            return False
        if best is None:
            return False
        build = curves.build(best[1])
        if all(rank in self.problem.purchases[key].values for key, rank in build.ranks.items()):
            self.consider(build)
        return self.best is not None and self.merit(self.best) == [best[0] * bounds.unit, -best[1]]

    def solve_whole(self) -> None:
        main, series = self.problem.currencies[0], self.series
        assert main.available is not None
        room = main.available - spending(self.problem, main.name)
        if series.model is None:
            series.model = Model(self.problem, self.order, (), Strictness())
        # These are compiled before the copy is made, so that the search adds nothing to the shared model.
        terms, *_ = map(series.model.formulas.linear, (room, *self.objectives))
        model = copy.copy(series.model)
        model.linear = copy.copy(series.model.linear)
        vars(model.linear).update((name, copy.copy(part)) for name, part in vars(series.model.linear).items())
        model.linear.between(terms, 0, None)
        if self.improve(model, exact=True):
            super().solve_whole()  # it takes a stricter model


def _tune_leading(bounds: Bounds, rows: Indices, least: float) -> None:
    """Find the best price of the rows with the highest bounds, and try it on the others."""
    rows = rows[~bounds._tuned[rows]]
    if len(leading := rows[np.argsort(-bounds._bound[rows], kind="stable")[:_LEADING_ROWS]]):
        bounds._tune(leading, 3, least)
        if len(rows) > len(leading) and least > NEVER:
            bounds._spread(rows, leading[bounds._bound[leading].argmax()])
