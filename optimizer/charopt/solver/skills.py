"""What a skill's ladder costs, with the credit of defaults that never lead in a circle.

This model is one-sided: a ladder may stand lower than the level that the points really give. That loses nothing
where higher is better. `exact_skills.py` closes the other side where it matters.
"""

import networkx as nx

from charopt.core import expr as x
from charopt.core.problem import Skill
from charopt.solver.formulas import Formulas
from charopt.solver.ladders import Ladder
from charopt.solver.linear import NO, YES, Literal


class SkillModel:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas, self.model = formulas, formulas.model
        self.skills = formulas.problem.skills
        self.clusters = formulas.spans.order.clusters
        self.links: dict[str, dict[str, Literal]] = {}
        """`links[skill][source]`: the skill defaults from that source."""
        self.paid: dict[str, list[tuple[int, Literal]]] = {}
        """The price of each skill's ladder."""
        self._covers: dict[tuple[str, int], dict[str, Literal]] = {}
        self._origins: dict[tuple[str, int, int], list[Literal]] = {}
        for skill in self.skills.values():
            self._price(skill)
        for cluster in dict.fromkeys(self.clusters.values()):
            if len(cluster) > 1:
                self._forbid_circles(cluster)
                self._cut_roots(cluster)
        self._cut_origins()

    def ladder(self, key: str) -> Ladder:
        return self.formulas.ladder(x.SkillLevel(key))

    def modifiers(self, skill: Skill) -> dict[str, int]:
        """The best default from each skill that can have points."""
        usable = (d for d in skill.defaults if d.source != skill.key and self.formulas.trained[d.source] != NO)
        return {default.source: default.modifier for default in sorted(usable, key=lambda d: d.modifier)}

    def _price(self, skill: Skill) -> None:
        """A rung's price is a sum of surcharges, each due unless the attribute is high or a default covers it."""
        model, formulas, key = self.model, self.formulas, skill.key
        own, first, trained = self.ladder(key), formulas.ladder(skill.first), formulas.trained[key]
        floors = [
            formulas.ladder(f) for f in (skill.floor.options if isinstance(skill.floor, x.Max) else [skill.floor])
        ]
        modifiers = self.modifiers(skill)
        links = self.links[key] = {source: model.variable() for source in modifiers}
        model.between([(1, link) for link in links.values()], None, 1)
        for source, link in links.items():
            model.clause(~link, formulas.trained[source])
        surcharges = {at: b - a for at, (a, b) in enumerate(zip((0, *skill.steps), skill.steps, strict=False)) if b > a}
        paid = self.paid[key] = []
        if not own.values:
            return
        # With any points the level is at least the first, and it is never below the floor.
        hard_top = formulas.spans.of(x.SkillLevel(key)).high
        for level in range(own.values[0], own.values[-1] + 1 + (own.values[-1] == hard_top)):
            for floor in floors:
                model.clause(own.at_least(level), ~floor.at_least(level))
            if skill.steps[0] == 1:
                model.clause(own.at_least(level), ~first.at_least(level), ~trained)
        for level in range(min(own.values[0], first.values[0]), own.values[-1] + 1):
            held = own.at_least(level)
            floor_covers = model.weakest(floor.at_least(level) for floor in floors)
            if floor_covers == [YES]:
                continue
            covers = [
                self._cover(link, self.ladder(s).at_least(level - modifiers[s]), held) for s, link in links.items()
            ]
            model.between([(-1, held), *((1, cover) for cover in covers)], None, 0)
            self._covers[key, level] = dict(zip(links, covers, strict=True))
            model.clause(~held, trained, *floor_covers, *covers)
            if skill.steps[0] > 1:
                formulas.require(
                    x.at_least(x.Rank(key), skill.steps[0]), model.all_of([held, *(~c for c in floor_covers + covers)])
                )
            for at, surcharge in surcharges.items():
                free = model.weakest([first.at_least(level - at + 1), *floor_covers])
                excuses = model.weakest([*free, *covers])
                due = NO if excuses == [YES] else held if not excuses else model.variable()
                if excuses and due != NO:
                    model.clause(~held, due, *excuses)
                paid.append((surcharge, due))
                self._origins[key, level, at] = [due, *free]
        model.between([(-1, formulas.points[key]), *paid], None, 0)

    def _cover(self, link: Literal, source_rung: Literal, held: Literal) -> Literal:
        """A literal that holds only if a held rung is covered by this default."""
        if source_rung == NO or source_rung == held == YES:
            return link if source_rung == YES else NO
        cover = self.model.variable()
        self.model.clauses += [(~cover, needed) for needed in (link, source_rung) if needed != YES]
        return cover

    def _forbid_circles(self, cluster: tuple[str, ...]) -> None:
        model = self.model
        depths = {key: model.variable(0, len(cluster) - 1) for key in cluster} if len(cluster) > 2 else {}
        for key in cluster:
            for source, link in self.links[key].items():
                if source < key and key in self.links[source]:
                    model.clause(~link, ~self.links[source][key])
                if source in depths:
                    model.between([(1, depths[key]), (-1, depths[source])], 1, None, link)

    def _cut_roots(self, cluster: tuple[str, ...]) -> None:
        """Of the skills on a cycle that hold a rung, at least one does not have it from the others."""
        if any(default.modifier > 0 for key in cluster for default in self.skills[key].defaults):
            return
        for level in sorted({level for key, level in self._covers if key in cluster}):
            covers = [self._covers.get((key, level), {}) for key in cluster]
            inside = [(-1, cover) for each in covers for source, cover in each.items() if source in cluster]
            held = [self.ladder(key).at_least(level) for key in cluster]
            for index in [held.index(YES)] if YES in held else range(len(held)):
                if held[index] != NO:
                    self.model.between([*inside, *((1, rung) for i, rung in enumerate(held) if i != index)], 0, None)

    def _cut_origins(self) -> None:
        """Whoever holds a rung, somebody up the chain of defaults has paid its surcharge or is excused it.

        Follow the chain up from the rung, each time to the source's rung at the shortest distance. It ends at a skill
        whose rung no default covers. Without these cuts, fractions of skills pay for each other in the relaxation.
        """
        graph: nx.DiGraph[str] = nx.DiGraph()
        for key, skill in self.skills.items():
            graph.add_weighted_edges_from((key, source, -m) for source, m in self.modifiers(skill).items())
        if nx.is_negatively_weighted(graph):
            return
        steps = {skill.steps for key, skill in self.skills.items() if key in graph}
        for key in graph if len(steps) == 1 else ():
            distances = nx.single_source_dijkstra_path_length(graph, key)
            if len(distances) < 2:
                continue
            own = self.ladder(key)
            for level in range(self.formulas.ladder(self.skills[key].first).values[0], max(own.values, default=0) + 1):
                for at in range(len(self.skills[key].steps)):
                    if (key, level, at) in self._origins:
                        origins = [self._origin(a, level + int(distance), at) for a, distance in distances.items()]
                        self.model.clause(~own.at_least(level), *(each for origin in origins for each in origin))

    def _origin(self, key: str, level: int, at: int) -> list[Literal]:
        if self.ladder(key).at_least(level) == NO:
            return []
        return self._origins.get((key, level, at), [YES])
