"""Signature tactics: a row of actions with one bonus, and a penalty that grows through the turn."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from charopt.core import expr as x
from charopt.core.expr import Expr
from charopt.core.problem import Number, Outcome, Share
from charopt.errors import Mistake
from charopt.formats.names import fold
from charopt.formats.request import Roll
from charopt.formats.tables import validate
from charopt.systems.d00lite.entries import Action, Step, TacticOptions, Weapon
from charopt.systems.d00lite.measures import Scene, once_per_turn
from charopt.systems.d00lite.rules import Rules
from charopt.systems.d00lite.ways import Way

_NEXT_TURN = fold("next turn")
_MOST_TO_ORDER = 5


@dataclass(frozen=True)
class _Slot:
    """A step at its place in the row."""

    index: int
    shift: int
    spent: frozenset[str]


def subjects(rules: Rules, options: TacticOptions) -> list[str]:
    """The traits that the steps name."""
    names = []
    for step in options.actions:
        if fold(step.name) != _NEXT_TURN:
            names.append(rules.find(step.name, "has the action"))
            names += rules.used(step.using)
    return list(dict.fromkeys(names))


class Tactic:
    """The damage of a tactic is that of its attacks together; any other measure is the mean over its rolls."""

    def __init__(self, scene: Scene, roll: Roll, options: TacticOptions, modifier: int) -> None:
        self._scene, self._steps, self._modifier = scene, options.actions, modifier
        self._any_order = options.order == "any"
        self._names = [None if fold(s.name) == _NEXT_TURN else scene.rules.book.names.find(s.name) for s in self._steps]
        self._scenes = [self._step_scene(step, roll) for step in self._steps]
        if self._any_order and len(self._steps) > _MOST_TO_ORDER:
            raise Mistake(f"has more than {_MOST_TO_ORDER} actions to put in order. Drop some, or remove order.")
        for name in self._names:
            if self._entry(name).percent:
                raise Mistake(
                    f"cannot plan on {name}, which may not come. Make it a goal of its own, with attacks = 3."
                )

    def outcomes(self) -> list[Outcome]:
        """One for each order that is allowed."""
        measure = self._scene.measure
        rows = [list(self._slots(order)) for order in self._orders()]
        measured = {slot: self._measured(slot) for row in rows for slot in row}
        counted = sum(bool(measured[slot]) for slot in rows[0])
        if not counted:
            raise Mistake(f"has no action with a {measure} to measure. Add an attack, or change the measure.")
        # Nodes hold integers, so the steps are added up in exact parts of one common size.
        parts = math.lcm(*(self._scenes[slot.index].denominator(way) for slot in measured for way in measured[slot]))
        possible = x.all_of(self._possible(slot) for slot in rows[0])
        values: dict[_Slot, Expr] = {}
        doubts: dict[str, None] = {}
        for slot, found in measured.items():
            worths = [self._scenes[slot.index].outcome(way, slot.shift + self._modifier) for way in found]
            best = x.highest(*(x.apply(_InParts(worth.function, parts), *worth.arguments) for worth in worths))
            # A tactic with a step that cannot be taken is worth 0, and so is a score below 0.
            values[slot] = x.highest(x.when(possible, best), 0)
            doubts |= {worth.unconfirmed: None for worth in worths if worth.unconfirmed}
        share = Share(parts * (1 if measure == "damage" else counted))
        sums = {self._label(row): x.total(values[slot] for slot in row) for row in rows}
        return [Outcome(label, share, (total,), "; ".join(doubts)) for label, total in sums.items()]

    def _step_scene(self, step: Step, roll: Roll) -> Scene:
        weapon = validate(Weapon, {**roll.weapon, **step.weapon}, self._scene.rules.request.origin, "weapon")
        return replace(self._scene, weapon=weapon, options=step)

    def _entry(self, name: str | None) -> Action:
        return self._scene.rules.book.actions.get(name or "", Action())

    def _orders(self) -> Iterator[Sequence[int]]:
        # Equal steps share an index, so that swapping them is not a new order.
        indices = [self._steps.index(step) for step in self._steps]
        yield from dict.fromkeys(permutations(indices)) if self._any_order else [indices]

    def _slots(self, order: Sequence[int]) -> Iterator[_Slot]:
        rules = self._scene.rules.book.action_rules
        taken, spent, before = 0, frozenset[str](), Action()
        for index in order:
            name = self._names[index]
            if name is None:
                taken, spent = 0, frozenset()
                yield _Slot(index, 0, spent)
                continue
            entry, found = self._entry(name), self._scenes[index].ways(name, spent)
            free = entry.free or (before.frees_next and any("resistance" in way.tags for way in found))
            shift = rules.tactic_bonus + before.next_bonus + self._steps[index].modifier
            yield _Slot(index, shift + (0 if free else rules.extra_action * taken), spent)
            taken, spent, before = taken + (not free), spent | once_per_turn(found), entry

    def _measured(self, slot: _Slot) -> list[Way]:
        name, scene = self._names[slot.index], self._scenes[slot.index]
        return [way for way in (scene.ways(name, slot.spent) if name else ()) if scene.measurable(way)]

    def _possible(self, slot: _Slot) -> Expr:
        """The condition that the step can be taken."""
        name, scene = self._names[slot.index], self._scenes[slot.index]
        if name is None:
            return x.TRUE
        found = scene.ways(name)
        return x.any_of(x.usable(scene.score(way)) for way in found) if found else x.Has(name)

    def _label(self, row: Sequence[_Slot]) -> str:
        names = [(self._names[slot.index], slot) for slot in row]
        return ", ".join(
            "next turn" if name is None else f"{name} at {slot.shift:+}" if self._rolls(name, slot) else name
            for name, slot in names
        )

    def _rolls(self, name: str, slot: _Slot) -> bool:
        return bool(self._scenes[slot.index].ways(name))


@dataclass(frozen=True)
class _InParts:
    worth: Callable[..., Number]
    parts: int

    def __call__(self, *values: int) -> int:
        return int(self.worth(*values) * self.parts)
