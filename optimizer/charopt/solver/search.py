"""The search for the best build, and the check of every answer against the evaluator."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from charopt.core.evaluator import Evaluation, spending
from charopt.core.expr import Expr
from charopt.core.graph import Order
from charopt.core.problem import Build, Problem
from charopt.solver import engine
from charopt.solver.linear import YES, LinearModel, collect, scaled, value_of
from charopt.solver.model import Model, Strictness
from charopt.solver.spans import Impossible

Status = Literal["optimal", "feasible", "infeasible", "unknown"]

# The largest range of an objective that is handed to CP-SAT. A wider one is maximized a block of digits at a time.
_OBJECTIVE_RANGE = 2**42
_MOST_RIVALS = 4


@dataclass(frozen=True)
class Solution:
    status: Status
    evaluation: Evaluation | None = None
    bound: Fraction | None = None
    """No build has a higher first objective. That is the score or, without goals, minus the cost."""
    interrupted: bool = False
    """Ctrl-C ended the search. A job of many searches should stop too."""


Progress = Callable[[Fraction | None, Fraction | None], None]
"""Told the first objective of the best build so far, and its bound."""


class SolverBug(RuntimeError):
    """The model and the evaluator disagree."""


def solve(
    problem: Problem,
    time_limit_seconds: float,
    *,
    objectives: Sequence[Expr] | None = None,
    minimum_score: Fraction | None = None,
    start: Build | None = None,
    progress: Progress | None = None,
) -> Solution:
    """The build with the highest score and, among those, the lowest cost.

    `objectives` replaces that: formulas that are never None, to maximize one after the other. With none, any legal
    build will do. `start` is a build to try first; it need not be legal.
    """
    return _Search(problem, time_limit_seconds, objectives, minimum_score, progress).run(start)


class _Search:
    def __init__(
        self,
        problem: Problem,
        seconds: float,
        objectives: Sequence[Expr] | None,
        minimum_score: Fraction | None,
        progress: Progress | None,
    ) -> None:
        self.deadline = time.monotonic() + seconds
        self.scored = objectives is None and bool(problem.goals)
        self.custom = objectives or ()
        self.objectives = [-spending(problem, c.name) for c in problem.currencies] if objectives is None else objectives
        self.problem, self.minimum_score, self.progress = problem, minimum_score, progress
        self.order = Order(problem)
        self.best: Evaluation | None = None
        self.bound: Fraction | None = None
        self.interrupted = False

    def merit(self, evaluation: Evaluation) -> list[Fraction]:
        values = [Fraction(evaluation.number(objective)) for objective in self.objectives]
        return [evaluation.score, *values] if self.scored else values

    def consider(self, build: Build) -> Evaluation:
        evaluation = Evaluation(self.problem, build, self.order)
        if self.acceptable(evaluation) and (not self.best or self.merit(evaluation) >= self.merit(self.best)):
            self.best = evaluation
        return evaluation

    def acceptable(self, evaluation: Evaluation) -> bool:
        return not evaluation.broken and (self.minimum_score is None or evaluation.score >= self.minimum_score)

    def run(self, start: Build | None) -> Solution:
        purchases = self.problem.purchases
        if start and all(start.ranks.get(key, each.start) in each.values for key, each in purchases.items()):
            self.consider(start)
        strictness: Strictness | None = Strictness()
        try:
            while strictness:
                strictness = self.attempt(strictness)
        except Impossible:
            if self.best:
                raise SolverBug("the model has no build, yet the evaluator accepts one") from None
            return Solution("infeasible")
        except (TimeoutError, KeyboardInterrupt) as stop:
            interrupted = self.interrupted or isinstance(stop, KeyboardInterrupt)
            return Solution("feasible" if self.best else "unknown", self.best, self.bound, interrupted)
        assert self.best
        return Solution("optimal", self.best, next(iter(self.merit(self.best)), None))

    def attempt(self, strictness: Strictness) -> Strictness | None:
        """Solve one model to the end. Gives the stricter one to try if its best build does not hold up."""
        wanted = self.scored or self.minimum_score is not None
        model = Model(self.problem if wanted else replace(self.problem, goals=()), self.order, self.custom, strictness)
        parts = [(model.formulas.linear(objective), Fraction(1)) for objective in self.objectives]
        if self.scored:
            parts.insert(0, (model.score, model.score_unit))
        if self.minimum_score is not None:
            self._at_least(model, collect(model.score), math.ceil(self.minimum_score / model.score_unit))

        # One integer ranks builds by all the objectives: each part counts for more than the range of those after it.
        combined: list[tuple[int, int]] = []
        rest_low, factor = 0, 1
        for terms, _ in reversed(parts):
            rest_low, rest_high = model.linear.span(collect(combined))
            factor = rest_high - rest_low + 1
            combined += scaled(factor, terms)
        unit = parts[0][1] if parts else Fraction(0)
        solution = self._maximize(model, collect(combined), lambda value: (value - rest_low) // factor * unit)

        claimed = [value_of(terms, solution) * unit for terms, unit in parts]
        evaluation = self.consider(model.build(solution))
        if self.best and self.merit(self.best) > claimed:
            raise SolverBug(f"the model's best is {claimed}, yet the evaluator gives {self.merit(self.best)}")
        if self.best and self.merit(self.best) == claimed:
            return None
        if evaluation.unlearnable:
            stricter = replace(strictness, ordered=strictness.ordered | set(evaluation.unlearnable))
        else:
            stricter = replace(strictness, exact_skills=True)
        if stricter == strictness:
            found = [rule.message for rule in evaluation.broken] or self.merit(evaluation)
            raise SolverBug(f"the model's best is {claimed}, yet the evaluator gives {found}")
        return stricter

    def _at_least(self, model: Model, objective: dict[int, int], threshold: int) -> None:
        """Require `objective >= threshold`, a block of digits at a time if it is too wide."""
        while True:
            coarse, divisor, error = _leading_digits(model, objective)
            if divisor == 1:
                return model.linear.between([(k, v) for v, k in coarse.items()], threshold, None)
            low = -((error - threshold) // divisor)
            # The surplus may be understated, so it need not count past what settles the matter.
            surplus = model.linear.variable(0, error // divisor + 2)
            model.linear.between([(-1, surplus), *((k, v) for v, k in coarse.items())], low, None)
            objective = {v: k % divisor for v, k in objective.items()} | {surplus: divisor}
            threshold -= low * divisor

    def _maximize(self, model: Model, objective: dict[int, int], first: Callable[[int], Fraction]) -> list[int]:
        """A solution that is exactly best, however large the coefficients.

        Each round maximizes the leading digits, keeps the solutions that the digits left out could still make best,
        and goes on with those digits. `first` reads the first objective off the combined one.
        """
        hint, settled = None, 0
        while True:
            coarse, divisor, error = _leading_digits(model, objective)

            def read(value: int, settled: int = settled, divisor: int = divisor, error: int = error) -> Fraction:
                return first(settled + value * divisor + error)

            if (solution := self._round(model, model.linear, coarse, hint, read)) is None:
                raise Impossible
            if divisor == 1:
                return solution
            terms = [(k, v) for v, k in coarse.items()]
            reached, slack = value_of(terms, solution), error // divisor
            if hint is None and (rest := self._among_rivals(model, objective, solution, reached - slack)):
                objective, settled, hint = *rest, []
                continue
            surplus = model.linear.variable(0, slack)
            model.linear.between([(-1, surplus), *terms], reached - slack, reached - slack)
            objective = {v: k % divisor for v, k in objective.items()} | {surplus: divisor}
            hint, settled = [*solution, slack], settled + (reached - slack) * divisor

    def _among_rivals(
        self, model: Model, objective: dict[int, int], solution: list[int], least: int
    ) -> tuple[dict[int, int], int] | None:
        """Confine the model to the few settings of its weighty Booleans that reach `least` in the leading digits.

        Gives what is then left of the objective, and the constant taken out of it; None if there are many settings.
        Listing them under the same objective is far quicker than searching a thin slice under one of remainders.
        """
        linear = model.linear
        coarse, divisor, _ = _leading_digits(model, objective)
        weighty = {v: k for v, k in objective.items() if abs(k) >= divisor and linear.domains[v] == (0, 1)}
        trial = copy.copy(linear)
        trial.rows, trial.clauses = list(linear.rows), list(linear.clauses)
        trial.between([(k, v) for v, k in coarse.items()], least, None)
        rivals: dict[tuple[int, ...], int] = {}
        found: list[int] | None = solution
        while found is not None:
            if not weighty or len(rivals) == _MOST_RIVALS:
                return None
            setting = tuple(v if found[v] else ~v for v in weighty)
            rivals[setting] = sum(k * found[v] for v, k in weighty.items())
            trial.clauses.append(tuple(~literal for literal in setting))
            found = self._round(model, trial, coarse, None, None)
        rest = {v: k for v, k in objective.items() if v not in weighty}
        low, high = linear.span(rest)
        best = max(rivals.values())
        kept = [
            (worth - best, linear.all_of(setting)) for setting, worth in rivals.items() if worth + high >= best + low
        ]
        linear.clause(*(literal for _, literal in kept))
        constant = rest.pop(YES, 0)
        return collect([*kept, *((k, v) for v, k in rest.items())]), best + constant

    def _round(
        self,
        model: Model,
        linear: LinearModel,
        objective: dict[int, int],
        hint: Sequence[int] | None,
        read: Callable[[int], Fraction] | None,
    ) -> list[int] | None:
        """The best solution, or None if there is none. `read` turns the round's bound into one on the first objective."""

        def note(run: engine.Run) -> None:
            if read:
                bound = read(math.ceil(run.bound))
                self.bound = bound if self.bound is None else min(self.bound, bound)
            if run.solutions:
                self.consider(model.build(run.solutions[-1]))
            if self.progress:
                self.progress(next(iter(self.merit(self.best)), None) if self.best else None, self.bound)

        run = engine.maximize(linear, objective, self.deadline - time.monotonic(), hint, note)
        if run.solutions or not run.finished:
            note(run)
        if not run.finished:
            for solution in reversed(run.solutions):
                if self.acceptable(self.consider(model.build(solution))):
                    break
            self.interrupted = run.interrupted
            raise TimeoutError
        return run.solutions[-1] if run.solutions else None


def _leading_digits(model: Model, objective: dict[int, int]) -> tuple[dict[int, int], int, int]:
    """The objective divided so that it fits, the divisor, and the most that the remainders add up to."""
    domains = model.linear.domains
    size = sum(abs(k) * max(map(abs, domains[v])) for v, k in objective.items())
    divisor = size // _OBJECTIVE_RANGE + 1
    coarse = {v: k // divisor for v, k in objective.items() if k // divisor or v == YES}
    return coarse, divisor, sum(k % divisor * domains[v][1] for v, k in objective.items())
