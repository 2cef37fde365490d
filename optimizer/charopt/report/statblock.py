"""A build as a stat block: runs of entries and small tables, for Markdown and the page to set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from charopt.report import sheet
from charopt.report.document import Line, Table, amounts
from charopt.result import Builds, Result, TraitResult


@dataclass(frozen=True)
class Run:
    """Entries set as one paragraph, after a label in bold if there is one."""

    label: str
    entries: Sequence[str]
    separator: str = ", "
    end: str = ""


Part = Run | Table
Style = Callable[["Unlisted"], Iterable[Part]]


@dataclass(frozen=True)
class StatBlock:
    name: str
    subtitle: str
    parts: Sequence[Part]
    warnings: Sequence[Line]


class Unlisted:
    """The traits that a style has not set yet. What it never takes is set after it, so that nothing is lost."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self._traits = [trait for trait in result.traits if shown(trait, result)]

    def take(self, wanted: Callable[[TraitResult], object]) -> list[TraitResult]:
        taken = list(filter(wanted, self._traits))
        self._traits = [trait for trait in self._traits if not wanted(trait)]
        return taken

    def kinds(self, *kinds: str) -> list[TraitResult]:
        """In the order of the sheet."""
        return self.take(lambda trait: trait.kind in kinds)

    def sorted(self, *kinds: str) -> list[TraitResult]:
        return sorted(self.kinds(*kinds), key=lambda trait: trait.name.casefold())

    def named(self, *names: str) -> list[TraitResult]:
        """In the order given."""
        return sorted(self.take(lambda trait: trait.name in names), key=lambda trait: names.index(trait.name))

    def entry(self, trait: TraitResult, level: str | None = None) -> str:
        """`Name 3 (remarks)`, without a level for what is only had or not."""
        level = sheet.level_text(trait, self.result) if level is None else level
        remarks = f"({', '.join(trait.remarks)})" if trait.remarks else ""
        return " ".join(filter(None, (trait.name, "" if level == "yes" else level, remarks)))

    def run(self, label: str, traits: Iterable[TraitResult]) -> Run:
        return Run(label, [self.entry(trait) for trait in traits])

    def rest(self) -> Iterator[Run]:
        for kind in dict.fromkeys(trait.kind for trait in self._traits):
            yield self.run(sheet.heading(kind), self.kinds(kind))


def shown(trait: TraitResult, result: Result) -> bool:
    """False for what the character neither has nor can use, which a result lists because the request names it."""
    if trait.cost or trait.kind in ("attribute", "priority"):
        return True
    return trait.level is not None and (trait.level != 0 or trait.kind == "derived")


def stat_block(result: Result, style: Style, name: str = "") -> StatBlock:
    unlisted = Unlisted(result)
    parts = [*style(unlisted), *unlisted.rest()]
    game = sheet.game_title(result)
    spent = amounts({currency: amount for currency, amount in result.spent.items() if amount})
    warnings = [Line(f"Not legal: {problem.message}", "bad") for problem in result.problems]
    filled = [part for part in parts if (part.entries if isinstance(part, Run) else part.columns)]
    return StatBlock(name or result.name or "Character", f"{game}, {spent}" if spent else game, filled, warnings)


def featured(result: Result | Builds) -> Iterator[tuple[str, Result]]:
    """The builds that get a stat block, each with a name that tells it from the others.

    Of a sweep they are the first, the last and those at which the strategy turns.
    """
    if isinstance(result, Result):
        yield from [(result.name, result)] if result.traits else []
        return
    found = [build for build in result.builds if build.traits]
    turns = {turn["budget"] for turn in result.details.get("turns", ())}
    names = [build.name for build in found]
    for place, build in enumerate(found, 1):
        name = build.name or "Character"
        if result.details["kind"] != "sweep":
            yield name if names.count(build.name) == 1 else f"{name}, build {place}", build
        elif place in (1, len(found)) or build.details["budget"] in turns:
            yield f"{name} at {build.details['budget']}", build
