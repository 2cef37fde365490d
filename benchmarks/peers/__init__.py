"""What somebody might use instead of charopt. Each is a function of a problem and seconds that gives an `Answer`."""

from dataclasses import dataclass
from fractions import Fraction

from charopt.core.evaluator import Evaluation
from charopt.core.problem import Build


class Unsupported(Exception):
    """The request has a rule that this peer was not written for."""


@dataclass(frozen=True)
class Answer:
    status: str
    """optimal (the tie-break included), feasible, infeasible or unknown."""
    build: Build | None = None
    bound: Fraction | float | None = None
    """On the score or, without goals, on minus the cost."""


def merit(evaluation: Evaluation) -> list[Fraction]:
    """Higher is better: the score, if there are goals, and then minus each cost."""
    savings = [Fraction(-spent) for spent in evaluation.spent.values()]
    return [evaluation.score, *savings] if evaluation.problem.goals else savings
