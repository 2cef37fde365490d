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


def headed(result: Builds) -> tuple[str, Line | None, list[Block]]:
    """The report's one title, its verdict and the rest. The titles of several roles are among the rest."""
    found = list(blocks(result))
    titles = [block for block in found if isinstance(block, Line) and block.tone == "title"]
    if len(titles) != 1 or found[0] is not titles[0]:
        return result.details["kind"].capitalize(), None, found
    verdict = found[1] if isinstance(found[1], Line) else None
    return titles[0].text, verdict, found[2 if verdict else 1 :]
