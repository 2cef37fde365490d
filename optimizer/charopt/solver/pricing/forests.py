"""The most profitable levels and defaults of a few skills, exactly, by dynamic programming over their subsets.

Arrays have these axes, of which the last is always a batch of independent cases:
`set`, a bit mask of skills; `level`, that of a skill with points; `default`, the default on offer, where 0 is none.
The work grows as three to the power of the number of skills.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from charopt.solver.pricing.arrays import Floats, Indices

NEVER = -np.inf


@dataclass(frozen=True)
class Profits:
    trained: Floats
    """[skill, default, level, case]: the profit of a skill with points."""
    idle: Floats
    """[skill, default, case]: the profit of one without. It gives no defaults."""
    offers: list[dict[int, Indices]]
    """`offers[skill][source][level]`: the default that the skill gets from a source at that level."""


@dataclass(frozen=True)
class Forced:
    """The best profit of all the skills when one choice is forced."""

    trained: Floats
    """[skill, level, case]"""
    idle: Floats
    """[skill, default, case]"""
    links: Floats
    """[skill, source, case]"""


@cache
def _subsets(count: int, size: int) -> tuple[Indices, Indices]:
    """The sets of `size` skills, and for each all its subsets. Those at odd places have its first skill."""
    sets = np.array([mask for mask in range(1 << count) if mask.bit_count() == size], dtype=np.intp)
    subsets = np.zeros((len(sets), 1), dtype=np.intp)
    rest = sets.copy()
    for _ in range(size):
        first = rest & -rest
        rest ^= first
        subsets = np.concatenate([subsets, subsets | first[:, None]], axis=1)
    return sets, subsets


@cache
def _having(count: int, size: int, skill: int) -> Indices:
    sets = _subsets(count, size)[0]
    return sets[sets >> skill & 1 == 1]


def work(count: int, levels: int, defaults: int) -> int:
    """About how many array elements one case takes."""
    return int(3**count * count // 2 + 2 ** (count - 1) * count * defaults) * levels


def _hang(profits: Profits) -> tuple[Floats, Floats]:
    """`below[set, skill, level]`: the best profit of the set hanging from the skill, which is not in it.

    And `alone[set]`: its best profit as trees that hang from nothing.
    """
    count, _, levels, cases = profits.trained.shape
    below = np.full((1 << count, count, levels, cases), NEVER)
    alone = np.full((1 << count, cases), NEVER)
    # The same for sets that hang as a single tree.
    tree_below, tree_alone = below.copy(), alone.copy()
    below[0], alone[0] = 0, 0
    sources = [np.array(list(offers), dtype=np.intp) for offers in profits.offers]
    offered = [np.array(list(offers.values()), dtype=np.intp) for offers in profits.offers]
    for size in range(1, count + 1):
        for top in range(count):
            sets = _having(count, size, top)
            by_default = (profits.trained[top] + below[sets ^ 1 << top, top][:, None]).max(axis=2)
            if size == 1:
                by_default = np.maximum(by_default, profits.idle[top])
            tree_alone[sets] = np.maximum(tree_alone[sets], by_default[:, 0])
            if len(sources[top]) and size < count:
                at = sets[:, None], sources[top]
                tree_below[at] = np.maximum(tree_below[at], by_default[:, offered[top]])
        sets, subsets = _subsets(count, size)
        trees = subsets[:, 1::2]
        others = sets[:, None] ^ trees
        alone[sets] = (tree_alone[trees] + alone[others]).max(axis=1)
        if size < count:
            # Only the skills outside a set can have it below them.
            outside = np.nonzero(sets[:, None] >> np.arange(count) & 1 == 0)[1].reshape(len(sets), 1, -1)
            joined = tree_below[trees[..., None], outside] + below[others[..., None], outside]
            below[sets[:, None], outside[:, 0]] = joined.max(axis=1)
    return below, alone


def best(profits: Profits) -> Floats:
    """[case]: the best profit of all the skills."""
    if len(profits.offers) == 1:
        return np.maximum(profits.trained[0, 0].max(axis=0), profits.idle[0, 0])  # type: ignore[no-any-return]
    return _hang(profits)[1][-1]  # type: ignore[no-any-return]


def forced(profits: Profits) -> Forced:
    count, _, levels, cases = profits.trained.shape
    below, alone = _hang(profits)
    everyone = (1 << count) - 1
    # [set, skill, level]: the best profit of the set and the skill; in `leaf`, with nothing hanging from the skill.
    leaf = alone[:, None, None] + profits.trained[:, 0]
    whole = leaf.copy()
    links = np.full((count, count, cases), NEVER)
    children = [[child for child in range(count) if source in profits.offers[child]] for source in range(count)]
    # [child, level of the source, level of the child, case]
    through = [np.array([profits.trained[c, profits.offers[c][s]] for c in children[s]]) for s in range(count)]
    for size in range(1, count):
        for source, kids in enumerate(children):
            if kids:
                sets = _having(count, size, source)[:, None]
                linked = (whole[sets ^ 1 << source, source][:, :, :, None] + through[source]).max(axis=2)
                bits = 1 << np.array(kids)
                linked[sets & bits != 0] = NEVER
                leaf[sets, kids] = np.maximum(leaf[sets, kids], linked)
                complete = linked + below[everyone & ~sets & ~bits, kids]
                links[kids, source] = np.maximum(links[kids, source], complete.max(axis=(0, 2)))
        sets, subsets = _subsets(count, size)
        outside = np.nonzero(sets[:, None] >> np.arange(count) & 1 == 0)[1].reshape(len(sets), 1, -1)
        joined = below[subsets[..., None], outside] + leaf[(sets[:, None] ^ subsets)[..., None], outside]
        whole[sets[:, None], outside[:, 0]] = joined.max(axis=1)

    idle = np.full(profits.idle.shape, NEVER)
    for skill, offers in enumerate(profits.offers):
        others = everyone ^ 1 << skill
        idle[skill, 0] = alone[others] + profits.idle[skill, 0]
        for source, offered in offers.items():
            by_level = whole[others ^ 1 << source, source] + profits.idle[skill, offered]
            np.maximum.at(idle[skill], offered, by_level)
            links[skill, source] = np.maximum(links[skill, source], by_level.max(axis=0))
    trained = whole[everyone ^ 1 << np.arange(count), np.arange(count)].reshape(count, levels, cases)
    return Forced(trained, idle, links)
