"""Which parts a report has."""

from collections.abc import Callable, Iterable, Iterator

from charopt.report import advance, alternatives, explanation, respec, roster, sheet, sweep
from charopt.report.document import Block, Line
from charopt.result import Builds, Result

# What follows the sheet, by the key of `Result.details` that calls for it.
SECTIONS: dict[str, Callable[[Result], Iterable[Block]]] = {
    "respec": respec.blocks,
    "steps": advance.blocks,
    "rounded": alternatives.rounded,
    "explanation": explanation.blocks,
}
# How several builds are shown, by `Builds.details["kind"]`.
COLLECTIONS: dict[str, Callable[[Builds], Iterable[Block]]] = {
    "alternatives": alternatives.blocks,
    "roster": roster.blocks,
    "sweep": sweep.blocks,
}


def blocks(result: Result | Builds) -> Iterator[Block]:
    if isinstance(result, Builds):
        yield from COLLECTIONS[result.details["kind"]](result)
        yield from (Line(problem.message, "warning") for problem in result.problems)
    else:
        yield from sheet.blocks(result)
        yield from sections(result)


def sections(result: Result) -> Iterator[Block]:
    for key, section in SECTIONS.items():
        if key in result.details:
            yield from section(result)
