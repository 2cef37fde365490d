"""`--output build.html`: one page that loads nothing and runs nothing. The layout is in templates/."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from charopt.report import charts, compose, diagram, links, sheet, styles
from charopt.report.document import Block, Line, Table, amounts, currency_name, harmless, number
from charopt.report.statblock import shown
from charopt.result import Builds, Result, TraitResult

if TYPE_CHECKING:
    from jinja2 import Environment


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: list[Block] = field(default_factory=list)


@cache
def _environment() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("charopt.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: harmless(value) if type(value) is str else value,  # not Markup, which is ours
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"amounts": amounts, "number": number}
    environment.tests["table"] = lambda block: isinstance(block, Table)
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def as_page(result: Result | Builds) -> str:
    return _several(result) if isinstance(result, Builds) else _one(result)


def _one(result: Result) -> str:
    return render(
        "build.html",
        **_names([result]),
        verdict=sheet.verdict(result),
        problems=_sections(sheet.problems(result)),
        build=_build(result) if result.traits else None,
        sections=_sections(compose.sections(result)),
        cards=styles.stat_blocks(result),
        notes=[*(Line(note, "warning") for note in result.notes), *sheet.scope(result)],
    )


def _several(result: Builds) -> str:
    """The terminal's report, with the charts and stat blocks that its kind calls for."""
    kind, builds = result.details["kind"], result.builds
    blocks = list(compose.blocks(result))
    title = next((block for block in blocks[:1] if isinstance(block, Line) and block.tone == "title"), None)
    blocks = blocks[bool(title) :]
    verdict = next((block for block in blocks[:1] if isinstance(block, Line) and block.tone != "heading"), None)
    compared = kind == "alternatives" and len(builds) > 1
    return render(
        "builds.html",
        **_names(builds, title.text if title else ""),
        kind=kind,
        verdict=verdict,
        sections=_sections(blocks[bool(verdict) :]),
        curve=charts.curve(result) if kind == "sweep" else None,
        turns=result.details.get("turns", ()),
        goals=charts.goal_bars(builds) if compared else (),
        count=len(builds),
        build=_build(builds[0]) if kind == "alternatives" and builds[0].traits else None,
        cards=styles.stat_blocks(result),
    )


def _names(builds: Sequence[Result], title: str = "") -> dict[str, str]:
    """A page's headline, and the game's name that stands above it."""
    game = next((build._basis.assembly.game.title for build in builds if build._basis), "")
    name = title.removesuffix(f" ({game})") if title else builds[0].name if builds else ""
    return {"name": name if name and name != game else "Character", "game": game}


def _sections(blocks: Iterable[Block]) -> list[Section]:
    sections: list[Section] = []
    for block in blocks:
        if isinstance(block, Line) and block.tone in ("heading", "title"):
            sections.append(Section(block.text))
            continue
        if not sections:
            sections.append(Section(""))
        sections[-1].blocks.append(block.trimmed() if isinstance(block, Table) else block)
    return sections


def _build(result: Result) -> dict[str, Any]:
    """The sheet, the charts and the graph of one build."""

    def line(trait: TraitResult) -> dict[str, Any]:
        remarks = [trait.relative, trait.default and f"from {trait.default}", *trait.remarks]
        return {
            "name": trait.name,
            "level": styles.dots(trait, result) or sheet.level_text(trait, result),
            "number": number(trait.level),
            "cost": amounts(trait.cost) if len(result.spent) > 1 else "".join(map(str, trait.cost.values())),
            "paid": amounts(trait.cost),
            "remarks": ", ".join(filter(None, remarks)),
        }

    kinds = {kind: [each for each in traits if shown(each, result)] for kind, traits in sheet.by_kind(result).items()}
    attributes = kinds.pop("attribute", [])
    return {
        "score": number(result.score) if result.goals else "",
        "attributes": list(map(line, attributes)),
        "kinds": {sheet.heading(kind): list(map(line, traits)) for kind, traits in kinds.items() if traits},
        "unit": currency_name(*result.spent) if len(result.spent) == 1 else "cost",
        "lacking": [trait.name for trait in result.traits if not shown(trait, result)],
        "ledger": list(sheet.ledger(result)),
        "goals": charts.goal_bars([result]),
        "spending": list(charts.spending(result)),
        "graph": _graph(result),
    }


def _graph(result: Result) -> diagram.Diagram | None:
    if not result._basis or not (evaluation := result._basis.evaluation):
        return None
    used = links.used_by(result._basis.assembly, evaluation)
    linked = {name for link in used for name in (link.source, link.target)}
    aims = {name for goal in evaluation.problem.goals if len(goal.subjects) == 1 for name in goal.subjects}
    listed, nodes = {trait.name: trait for trait in result.traits}, {}
    for name in filter(linked.__contains__, evaluation.problem.traits):
        trait = listed.get(name) or result._basis.trait(name)
        level = sheet.level_text(trait, result)
        tone = "main" if name in aims else "" if trait.cost else "faint"
        nodes[name] = diagram.Node(name, "" if level == "yes" else level, tone)
    return diagram.lay_out(nodes, used) if used else None
