"""What a roster costs, in single solves of the same request.

    python benchmarks/rosters.py [REQUEST ...] [--count 100] [--within 5]

Both are timed through the public API in one process, by CPU time, after a first run that loads the libraries and the
catalog. A single solve is the median of five calls of `charopt.optimize`. A file ending in .jsonl holds a request on
each line. The time of a short roster includes finding out what to loosen, so it is shown but not counted.
"""

import argparse
import contextlib
import json
import statistics
import time
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import charopt

T = TypeVar("T")
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
GAMES = ("gurps", "shadowrun5", "wod20", "bond007", "d00lite")
DEFAULTS = [path for game in GAMES for path in sorted((EXAMPLES / game).glob("*.toml"))]
TARGET = 25


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.process_time()
    done = work()
    return time.process_time() - started, done


def requests(path: Path, every: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """While a request is in use, the working directory is its folder, so that its paths hold."""
    text = path.read_text(encoding="utf-8")
    with contextlib.chdir(path.parent):
        if path.suffix != ".jsonl":
            yield f"{path.parent.name}/{path.stem}", tomllib.loads(text)
            return
        for place, request in list(enumerate(map(json.loads, text.splitlines()), 1))[::every]:
            yield request.get("name", f"line {place}"), request


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a roster against a single solve.")
    parser.add_argument("paths", type=Path, nargs="*", default=DEFAULTS, metavar="REQUEST")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--within", type=float, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", type=int, default=1, help="take only every so-manyth line of a .jsonl file")
    options = parser.parse_args()
    print(f"{'request':28} {'solve ms':>9} {'roster ms':>10} {'solves':>7} {'NPCs':>5} {'worst':>6}")
    ratios = []
    for name, request in (each for path in options.paths for each in requests(path, options.every)):
        request["npcs"] = {"within": options.within}
        best = charopt.optimize(request)
        single = statistics.median(timed(partial(charopt.optimize, request))[0] for _ in range(5))
        seconds, roster = timed(partial(charopt.npcs, request, options.count, seed=options.seed))
        distinct = {tuple((trait.name, trait.level) for trait in npc.traits) for npc in roster.builds}
        worst = min((npc.score or 0) / best.score for npc in roster.builds) if best.score else 1
        ratios += [] if roster.details["short"] else [seconds / single]
        times = f"{1000 * single:9.0f} {1000 * seconds:10.0f} {seconds / single:7.1f}"
        print(f"{name:28} {times} {len(distinct):5} {worst:6.1%}{'  short' * roster.details['short']}", flush=True)
    met = sum(ratio <= TARGET for ratio in ratios)
    if ratios:
        print(f"{len(ratios)} full rosters: median {statistics.median(ratios):.1f} solves, {met} at {TARGET} or fewer")


if __name__ == "__main__":
    main()
