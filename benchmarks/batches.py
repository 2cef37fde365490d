"""Batches: two workers against one, and memory at 100 jobs and at 1,000.

    python benchmarks/batches.py

Each batch runs in a fresh process. Speed is its wall time, start-up included, so it needs two idle cores. Memory is
the peak resident size of the calling process and of its largest worker. Runs on Linux and macOS.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

DUELIST = """
system = "gurps"
budget = {budget}
allow = ["Combat Reflexes"]

[goals]
Rapier = {{ weight = 5, modifier = -3 }}
"Parry (Rapier)" = 4
"Feint (Rapier)" = {{ weight = 2, modifier = -6 }}
Main-Gauche = {weight}
Dodge = 3
Acrobatics = 2
Stealth = 1
Diplomacy = 1
"""
SCOUT = """
system = "gurps"
budget = {budget}

[goals]
Stealth = {weight}
Tracking = 2
Bow = 3
"""


def run_here(inputs: str, output: str, workers: str) -> None:
    import charopt

    done = charopt.batch(inputs, output, jobs=int(workers))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    caller, worker = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    proved = sum(job.status == "optimal" for job in done.jobs)
    cpu = caller.ru_utime + caller.ru_stime + worker.ru_utime + worker.ru_stime
    print(
        json.dumps({"proved": proved, "cpu": cpu, "caller": caller.ru_maxrss / unit, "worker": worker.ru_maxrss / unit})
    )


def measure(request: str, count: int, workers: int) -> dict[str, Any]:
    """No two requests are equal, and every hundred of them covers the same budgets."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(count):
            text = request.format(budget=50 + number * 37 % 100, weight=1 + number // 100 / 10)
            (folder / f"{number:04}.toml").write_text(text)
        began = time.perf_counter()
        printed = subprocess.check_output([sys.executable, __file__, "--one", name, str(folder / "out"), str(workers)])
        figures: dict[str, Any] = json.loads(printed) | {"wall": time.perf_counter() - began}
        figures["results"] = {file.name: file.read_bytes() for file in (folder / "out").glob("*.json")}
    print(
        "{count:5} jobs on {workers}: {proved} proved, {wall:.1f} s ({cpu:.1f} s of CPU),"
        " caller {caller:.1f} MB, worker {worker:.1f} MB".format(count=count, workers=workers, **figures)
    )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how batches scale.")
    parser.add_argument("--only", choices=["speed", "memory"])
    parser.add_argument("--jobs", type=int, default=300, help="the size of the batch that is timed")
    parser.add_argument("--one", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        run_here(*options.one)
        return
    if options.only != "memory":
        one, two = (measure(DUELIST, options.jobs, workers) for workers in (1, 2))
        agree = "the same" if one["results"] == two["results"] else "DIFFERENT"
        print(f"two workers are {one['wall'] / two['wall']:.2f} times as fast as one, with {agree} results")
    if options.only != "speed":
        few, many = (measure(SCOUT, count, 2) for count in (100, 1000))
        caller, worker = (many[who] / few[who] for who in ("caller", "worker"))
        print(f"ten times the jobs take {caller:.2f} times the memory in the caller, and {worker:.2f} in a worker")


if __name__ == "__main__":
    main()
