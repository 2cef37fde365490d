"""Values as ladders of "at least this much" literals.

Any function of one value is linear in its ladder, a shift or a rising table costs no variable at all, and the
relaxation stays tight where integer variables with element and max constraints prove nothing.
"""

import itertools
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from charopt.errors import RequestError
from charopt.solver.linear import NO, YES, LinearModel, Literal, scaled

T = TypeVar("T")

# A sum of ladders whose lengths multiply to more than this gets its linear equation alone.
_MOST_PAIRS = 700
_MOST_CELLS = 400_000


@dataclass(frozen=True, slots=True)
class Ladder:
    """`rungs[i]` holds if the value is at least `values[i]`. The first rung holds unless the value is None."""

    values: Sequence[int]
    rungs: Sequence[Literal]

    @property
    def present(self) -> Literal:
        return self.rungs[0] if self.rungs else NO

    def at_least(self, threshold: int) -> Literal:
        index = bisect_left(self.values, threshold)
        return self.rungs[index] if index < len(self.rungs) else NO

    def terms(self) -> list[tuple[int, Literal]]:
        """The value, with 0 for None."""
        return [(b - a, rung) for a, b, rung in zip((0, *self.values), self.values, self.rungs, strict=False)]

    def shifted(self, constant: int) -> "Ladder":
        return Ladder([value + constant for value in self.values], self.rungs) if constant else self


def ladder(rungs: Iterable[tuple[int, Literal]]) -> Ladder:
    """From (value, literal) in rising order, leaving out the values that it cannot take."""
    highest = {rung: value for value, rung in rungs if rung != NO}
    return Ladder(list(highest.values()), list(highest))


def constant(value: int | None) -> Ladder:
    return Ladder((), ()) if value is None else Ladder((value,), (YES,))


def flag(literal: Literal) -> Ladder:
    return ladder([(0, YES), (1, literal)])


def fresh(model: LinearModel, values: Sequence[int]) -> Ladder:
    return Ladder(values, [YES, *model.chain(len(values) - 1)])


def filled(source: Ladder) -> Ladder:
    """The ladder with its lowest value in place of None."""
    return Ladder(source.values, [YES, *source.rungs[1:]])


def gated(model: LinearModel, source: Ladder, condition: Literal) -> Ladder:
    if condition == YES:
        return source
    return ladder(
        (value, model.all_of((rung, condition))) for value, rung in zip(source.values, source.rungs, strict=True)
    )


def extreme(join: Callable[[Iterable[Literal]], Literal], options: Sequence[Ladder]) -> Ladder:
    """The highest option if `join` is the model's `any_of`, the lowest if it is `all_of`."""
    values = sorted({value for option in options for value in option.values})
    return ladder((value, join([option.at_least(value) for option in options])) for value in values)


def times(source: Ladder, factor: int) -> Ladder:
    """Of a ladder that is never None."""
    if factor > 0:
        return Ladder([factor * value for value in source.values], source.rungs) if factor != 1 else source
    return Ladder([factor * value for value in source.values[::-1]], [YES, *(~rung for rung in source.rungs[:0:-1])])


def added(model: LinearModel, first: Ladder, second: Ladder) -> Ladder:
    """Of two ladders that are never None."""
    if len(first.values) < len(second.values):
        first, second = second, first
    if len(second.values) == 1:
        return first.shifted(second.values[0])
    result = fresh(model, sorted({a + b for a in first.values for b in second.values}))
    model.between([*first.terms(), *second.terms(), *scaled(-1, result.terms())], 0, 0)
    if len(first.values) * len(second.values) <= _MOST_PAIRS:
        for b, b_rung, b_next in zip(second.values, second.rungs, [*second.rungs[1:], NO], strict=True):
            for a, a_rung, a_next in zip(first.values, first.rungs, [*first.rungs[1:], NO], strict=True):
                model.clause(~a_rung, ~b_rung, result.at_least(a + b))
                model.clause(a_next, b_next, ~result.at_least(a + b + 1))
    return result


def mapped(model: LinearModel, function: Callable[[int], int], source: Ladder) -> Ladder:
    outputs = [function(value) for value in source.values]
    if outputs == sorted(outputs):
        first_rungs: dict[int, Literal] = {}
        for output, rung in zip(outputs, source.rungs, strict=True):
            first_rungs.setdefault(output, rung)
        return ladder(first_rungs.items())
    exactly = [model.all_of((rung, ~above)) for rung, above in zip(source.rungs, [*source.rungs[1:], NO], strict=True)]
    return from_cells(model, list(zip(outputs, exactly, strict=True)), source.present)


def from_cells(model: LinearModel, exclusive: Sequence[tuple[int, Literal]], present: Literal) -> Ladder:
    """From (value, literal) pairs of which exactly one holds if `present` does, and none otherwise."""
    by_value = defaultdict(list)
    for value, literal in exclusive:
        by_value[value].append(literal)
    if not (values := sorted(by_value)):
        return constant(None)
    rungs = [present, *model.chain(len(values) - 1)]
    for value, rung, above in zip(values, rungs, [*rungs[1:], NO], strict=True):
        model.between([(-1, rung), (1, above), *((1, literal) for literal in by_value[value])], 0, 0)
    return Ladder(values, rungs)


def cells(
    model: LinearModel, function: Callable[..., T], arguments: Sequence[Ladder], active: Literal
) -> list[tuple[T, Literal]]:
    """A (result, literal) for each combination of the arguments, of which one holds exactly if `active` does.

    `active` must imply that no argument is None. The cells' sums along each axis are the arguments, which is the
    convex hull of the table.
    """
    if math.prod(len(argument.values) for argument in arguments) > _MOST_CELLS:
        raise RequestError(
            f"request: one value hangs on more than {_MOST_CELLS:,} combinations of others. "
            "Give the traits that it comes from a max in [limits]."
        )
    indices = [range(len(argument.values)) for argument in arguments]
    combinations = itertools.product(*(argument.values for argument in arguments))
    results = {}
    for at, values in zip(itertools.product(*indices), combinations, strict=True):
        model.check_clock()
        results[at] = function(*values)
    # Neighbouring values of an argument that never give different results share their cells.
    starts = [
        sorted({0} | {at[axis] for at in results if at[axis] and results[at] != results[_before(at, axis)]})
        for axis in range(len(arguments))
    ]
    literals = {at: model.variable() for at in itertools.product(*starts) if results}
    model.between([(-1, active), *((1, literal) for literal in literals.values())], 0, 0)
    for axis, argument in enumerate(arguments if results else ()):
        slices = defaultdict(list)
        for at, literal in literals.items():
            slices[at[axis]].append((1, literal))
        rungs = [argument.rungs[start] for start in starts[axis]]
        for start, rung, above in zip(starts[axis], rungs, [*rungs[1:], NO], strict=True):
            model.between([*slices[start], (-1, rung), (1, above)], 0 if active == YES else None, 0)
    return [(results[at], literal) for at, literal in literals.items()]


def _before(at: tuple[int, ...], axis: int) -> tuple[int, ...]:
    return (*at[:axis], at[axis] - 1, *at[axis + 1 :])
