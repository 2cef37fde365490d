"""The commands that give one build."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import charopt
from charopt_cli.output import FILE, reports


@click.command()
@click.argument("request", type=FILE)
@reports
def optimize(request: Path, **solving: Any) -> charopt.Result:
    """Find the best build for a request."""
    return charopt.optimize(request, **solving)


@click.command()
@click.argument("file", type=FILE)
@reports
def check(file: Path, time_limit: float, **_: Any) -> charopt.Result:
    """Show a character's levels, costs and broken rules.

    FILE is a request with a [character], or a GCS sheet.
    """
    return charopt.check(file, time_limit=time_limit)
