"""The provably best way to spend a tabletop character's points. docs/api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from charopt.errors import RequestError

if TYPE_CHECKING:
    from charopt.jobs.advance import advance
    from charopt.jobs.alternatives import alternatives
    from charopt.jobs.batch.run import Batch, batch
    from charopt.jobs.catalog import catalog
    from charopt.jobs.check import check
    from charopt.jobs.init import init
    from charopt.jobs.neighbourhood import catalog_graph
    from charopt.jobs.npcs import npcs
    from charopt.jobs.optimize import optimize
    from charopt.jobs.respec import respec
    from charopt.jobs.schema import schema
    from charopt.jobs.sweep import sweep
    from charopt.result import Builds, Result

__all__ = [
    "Batch",
    "Builds",
    "RequestError",
    "Result",
    "advance",
    "alternatives",
    "batch",
    "catalog",
    "catalog_graph",
    "check",
    "init",
    "npcs",
    "optimize",
    "respec",
    "schema",
    "sweep",
]

# Each name is imported when first used, so that `charopt --help` does not wait for the libraries behind it.
_HOMES = {
    "Batch": "jobs.batch.run",
    "Builds": "result",
    "Result": "result",
    "advance": "jobs.advance",
    "alternatives": "jobs.alternatives",
    "batch": "jobs.batch.run",
    "catalog": "jobs.catalog",
    "catalog_graph": "jobs.neighbourhood",
    "check": "jobs.check",
    "init": "jobs.init",
    "npcs": "jobs.npcs",
    "optimize": "jobs.optimize",
    "respec": "jobs.respec",
    "schema": "jobs.schema",
    "sweep": "jobs.sweep",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'charopt' has no attribute {name!r}")
        return getattr(import_module(f"charopt.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return list(__all__)
