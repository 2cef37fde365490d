"""The commands that look ahead: `sweep` and `advance`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import charopt
from charopt_cli.output import FILE, reports


@click.command()
@click.argument("request", type=FILE)
@click.option("--from", "start", type=int, required=True, metavar="BUDGET", help="The lowest budget.")
@click.option("--to", "stop", type=int, required=True, metavar="BUDGET", help="The highest budget.")
@click.option("--step", type=int, default=1, show_default=True, help="The distance between budgets.")
@reports
def sweep(request: Path, start: int, stop: int, step: int, **solving: Any) -> charopt.Builds:
    """Find the best build at each budget, and where the strategy turns."""
    return charopt.sweep(request, start, stop, step, **solving)


@click.command()
@click.argument("request", type=FILE)
@click.option("--points", required=True, metavar="N[,N...]", help="The points earned, or several awards: 5,5,10.")
@reports
def advance(request: Path, points: str, **solving: Any) -> charopt.Result:
    """Spend earned points, as a shopping list.

    REQUEST has goals, and a [character] or a sheet. Prices are those in play, and nothing is refunded.
    """
    return charopt.advance(request, points, **solving)
