"""`charopt npcs`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import charopt
from charopt_cli.output import FILE, reports


@click.command()
@click.argument("request", type=FILE)
@click.argument("more_versus", type=FILE, nargs=-1, metavar="")
@click.option("--count", "-n", type=int, metavar="N", help="How many.  [default: as the request says, else 6]")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed gives another roster.")
@click.option(
    "--versus", type=FILE, multiple=True, metavar="FILE...", help="The player characters' sheets or requests."
)
@reports
def npcs(
    request: Path, more_versus: tuple[Path, ...], count: int | None, seed: int, versus: tuple[Path, ...], **solving: Any
) -> charopt.Builds:
    """Make a roster of distinct, balanced NPCs.

    REQUEST is a request file or a GCS template.
    """
    # Click gives an option one value, so the other files of `--versus party/*.gcs` arrive as arguments.
    if more_versus and not versus:
        raise click.UsageError("Give one REQUEST. The player characters' files go after --versus.")
    return charopt.npcs(request, count, seed=seed, versus=(*versus, *more_versus), **solving)
