"""Running CP-SAT on a linear model."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ortools.sat.python import cp_model

from charopt.solver.linear import YES, LinearModel

_TICK_SECONDS = 0.1


@dataclass
class Run:
    """What one search for a maximum has found."""

    solutions: list[list[int]]
    """Each better than the one before."""
    bound: float
    finished: bool = False
    """The last solution is proved best or, without one, none exists."""
    interrupted: bool = False


class _Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run

    def on_solution_callback(self) -> None:
        self.run.solutions.append(list(self.response_proto.solution))


def maximize(
    model: LinearModel,
    objective: Mapping[int, int],
    seconds: float,
    hint: Sequence[int] | None = None,
    tick: Callable[[Run], None] | None = None,
) -> Run:
    """Ctrl-C ends the search as the time limit does. `tick` is called several times a second."""
    problem = cp_model.CpModel()
    if not problem.proto.parse_text_format(_text(model, objective, hint)):
        raise RuntimeError("charopt wrote a model that CP-SAT cannot read")
    solver = cp_model.CpSolver()
    _configure(solver, seconds)
    run = Run([], float(model.span(dict(objective))[1]))
    solver.best_bound_callback = lambda bound: setattr(run, "bound", bound)
    statuses = []
    # Python sees Ctrl-C only in the main thread, and only while that is not inside the solver.
    done = threading.Event()

    def search() -> None:
        try:
            statuses.append(solver.solve(problem, _Collector(run)))
        finally:
            done.set()

    threading.Thread(target=search, daemon=True).start()
    try:
        while not done.wait(_TICK_SECONDS):
            if tick:
                tick(run)
    except KeyboardInterrupt:
        run.interrupted = True
    finally:
        while not done.is_set():
            solver.stop_search()
            time.sleep(0.005)
    if not statuses or statuses[0] == cp_model.MODEL_INVALID:
        raise RuntimeError(f"charopt wrote an invalid model: {problem.validate()}")
    run.finished = statuses[0] in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    if statuses[0] in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        run.solutions.append(list(solver.response_proto.solution))
        run.bound = solver.best_objective_bound
    return run


def _configure(solver: cp_model.CpSolver, seconds: float) -> None:
    parameters = solver.parameters
    parameters.max_time_in_seconds = max(seconds, 0)
    parameters.catch_sigint_signal = False
    # One worker takes the same path on every run, so a proved answer never changes.
    parameters.num_workers = 1
    parameters.absolute_gap_limit = 0
    # The proof comes from the linear relaxation, so it gets every row at once.
    parameters.linearization_level = 2
    parameters.add_lp_constraints_lazily = False


def _text(model: LinearModel, objective: Mapping[int, int], hint: Sequence[int] | None) -> str:
    """The model in protobuf's text format: one call to parse it is far quicker than a call per constraint."""
    parts = [f"variables{{domain:[{low},{high}]}}" for low, high in model.domains]
    parts += [f"constraints{{bool_or{{literals:{list(clause)}}}}}" for clause in model.clauses]
    for row in model.rows:
        condition = "" if row.condition == YES else f"enforcement_literal:{row.condition} "
        terms = f"vars:{list(row.coefficients)} coeffs:{list(row.coefficients.values())}"
        parts.append(f"constraints{{{condition}linear{{{terms} domain:[{row.low},{row.high}]}}}}")
    # CP-SAT minimizes; the scaling factor turns the values that it reports back round.
    parts.append(f"objective{{vars:{list(objective)} coeffs:{[-k for k in objective.values()]} scaling_factor:-1}}")
    if hint:
        parts.append(f"solution_hint{{vars:{list(range(len(hint)))} values:{list(hint)}}}")
    return "\n".join(parts)
