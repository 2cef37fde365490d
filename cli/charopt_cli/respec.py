"""`charopt respec`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import charopt
from charopt_cli.output import FILE, reports


@click.command()
@click.argument("sheet", type=FILE)
@reports
def respec(sheet: Path, **solving: Any) -> charopt.Result:
    """Find the cheapest build in which nothing gets worse.

    SHEET is a GCS sheet, or a request with a sheet or a [character].
    """
    return charopt.respec(sheet, **solving)
