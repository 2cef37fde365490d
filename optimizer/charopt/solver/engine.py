"""Running CP-SAT on a linear model."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

# The layer under `cp_model`, which would add pandas and most of a second to every run. It changes between
# releases of OR-Tools, so pyproject.toml holds that to one.
from ortools.sat.python import cp_model_helper as sat

from charopt.solver.linear import YES, LinearModel

_TICK_SECONDS = 0.1

PARAMETERS = """
    num_workers: 1  # takes the same path on every run, so a proved answer never changes
    absolute_gap_limit: 0
    catch_sigint_signal: false
    linearization_level: 2  # the proof comes from the linear relaxation, so it gets every row at once
    add_lp_constraints_lazily: false
    cp_model_probing_level: 0  # ladders have nothing left for probing or symmetry detection to find
    symmetry_level: 0
"""


@dataclass
class Run:
    """What one search for a maximum has found."""

    solutions: list[list[int]]
    """Each better than the one before."""
    bound: float
    finished: bool = False
    """The last solution is proved best or, without one, none exists."""
    interrupted: bool = False


class _Collector(sat.SolutionCallback):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run

    def OnSolutionCallback(self) -> None:
        self.run.solutions.append(list(self.Response().solution))  # type: ignore[no-untyped-call]


def maximize(
    model: LinearModel,
    objective: Mapping[int, int],
    seconds: float,
    hint: Sequence[int] | None = None,
    tick: Callable[[Run], None] | None = None,
) -> Run:
    """Ctrl-C ends the search as the time limit does. `tick` is called several times a second."""
    problem, parameters = sat.CpModelProto(), sat.SatParameters()
    if not problem.parse_text_format(_text(model, objective, hint)) or not parameters.parse_text_format(PARAMETERS):
        raise RuntimeError("charopt wrote a model that CP-SAT cannot read")
    parameters.max_time_in_seconds = max(seconds, 0)
    run = Run([], float(model.span(dict(objective))[1]))
    solver, collector = sat.SolveWrapper(), _Collector(run)
    solver.set_parameters(parameters)
    solver.add_solution_callback(collector)
    solver.add_best_bound_callback(lambda bound: setattr(run, "bound", bound))
    responses = []
    done = threading.Event()

    def search() -> None:
        try:
            responses.append(solver.solve(problem))  # type: ignore[no-untyped-call]
        finally:
            done.set()

    # Python sees Ctrl-C only in the main thread, and only while that is not inside the solver.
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
            done.wait(0.01)
    response, status = responses[0], sat.CpSolverStatus
    if response.status == status.MODEL_INVALID:
        raise RuntimeError(f"charopt wrote an invalid model: {response.solution_info}")
    run.finished = response.status in (status.OPTIMAL, status.INFEASIBLE)
    if response.status in (status.OPTIMAL, status.FEASIBLE):
        run.solutions.append(list(response.solution))
        run.bound = response.best_objective_bound
    return run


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
