"""`charopt optimize`: the best build for a request."""

from dataclasses import replace

from charopt.formats.request import Source, read
from charopt.jobs.prepare import prepare, require_budget
from charopt.jobs.solving import DEFAULT_TIME_LIMIT, Reporter, checked_time_limit, in_words, solution_result
from charopt.result import Message, Result


def optimize(source: Source, *, time_limit: float = DEFAULT_TIME_LIMIT, progress: Reporter | None = None) -> Result:
    """The build with the highest score and, among those, the lowest cost.

    `source` is a request file, or a mapping shaped like one. At the time limit, in seconds, or on Ctrl-C, the best
    build so far comes back as `feasible`, with its bound. Wrong input raises `RequestError`.
    """
    prepared = prepare(read(source), checked_time_limit(time_limit))
    require_budget(prepared)
    from charopt.solver.search import solve  # slow to load, so only once the request is known to be right

    problem = prepared.problem
    solution = solve(problem, time_limit, start=prepared.start, progress=in_words(progress, bool(problem.goals)))
    result = solution_result(prepared.assembly, solution)
    if solution.status == "infeasible":
        return replace(result, problems=(Message("No build meets all the limits within the budget."),))
    return result
