"""Levels of skills from their points and defaults, and the direction of defaults that could go both ways."""

from collections.abc import Mapping
from dataclasses import dataclass


def price(steps: tuple[int, ...], above_first: int) -> int:
    """The points that buy the level `above_first` higher than the first; 0 for a level below the first."""
    levels = max(above_first + 1, 0)
    return sum(steps[:levels]) + max(levels - len(steps), 0) * steps[-1]


def levels_bought(steps: tuple[int, ...], points: int) -> int:
    for bought, step in enumerate(steps):
        if points < step:
            return bought
        points -= step
    return len(steps) + points // steps[-1]


def best(first: int | None, second: int | None) -> int | None:
    return first if second is None or (first is not None and first >= second) else second


@dataclass(frozen=True, slots=True)
class Learner:
    """A skill of one build, with everything known but its defaults from its own cluster."""

    points: int
    first: int
    steps: tuple[int, ...]
    default: int | None
    """The best default from outside the cluster."""
    links: Mapping[str, int]
    """The modifier of each default from a skill of the cluster that has points."""

    def level(self, default: int | None = None) -> int | None:
        default = best(default, self.default)
        credit = 0 if default is None else price(self.steps, default - self.first)
        bought = levels_bought(self.steps, self.points + credit)
        return self.first + bought - 1 if bought else default


class Cluster:
    """Skills that default from each other, never in a circle.

    The `preferred` directions hold as long as they raise a level. Every other skill takes its best default that does
    not lead back to itself, the largest gain first.
    """

    def __init__(self, learners: Mapping[str, Learner], preferred: Mapping[str, str]) -> None:
        self.learners = learners
        self.sources: dict[str, str] = {}
        self.levels: dict[str, int | None] = {}
        for key, learner in learners.items():
            if preferred.get(key) in learner.links and not self._leads_to(preferred[key], key):
                self.sources[key] = preferred[key]
        # Each round raises a level and lowers none, so this ends.
        while True:
            self._compute()
            gains = [gain for gain in self.gains() if not self._leads_to(gain[2], gain[1])]
            if not gains:
                return
            _, key, self.sources[key] = max(gains, key=lambda gain: gain[0])

    def _leads_to(self, key: str | None, ancestor: str) -> bool:
        while key is not None and key != ancestor:
            key = self.sources.get(key)
        return key is not None

    def _through(self, key: str, source: str) -> int | None:
        learner, level = self.learners[key], self._level(source)
        return learner.level(None if level is None else level + learner.links[source])

    def _level(self, key: str) -> int | None:
        if key not in self.levels:
            own = self.levels[key] = self.learners[key].level()
            if key in self.sources:
                self.levels[key] = self._through(key, self.sources[key])
                if self.levels[key] == own:
                    del self.sources[key]
        return self.levels[key]

    def _compute(self) -> None:
        self.levels = {}
        for key in self.learners:
            self._level(key)

    def gains(self) -> list[tuple[tuple[int, int], str, str]]:
        """(size, skill, source) for each default that would raise a level. Those left over lead in a circle."""
        found = []
        for key, learner in self.learners.items():
            now = self.levels[key]
            for source in learner.links:
                level = self._through(key, source)
                if level is not None and (now is None or level > now):
                    found.append(((level - (now or 0), self.levels[source] or 0), key, source))
        return found
