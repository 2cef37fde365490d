"""A report laid out for a terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from charopt.report.document import Block, Line, Table, harmless

_STYLES = {"title": "bold", "heading": "bold", "good": "green", "warning": "yellow", "bad": "bold red", "aside": "dim"}


def show(blocks: Iterable[Block], console: Console) -> None:
    """Users' text goes in as `Text`, so brackets in a name are never read as markup."""
    previous: Block | None = None
    for block in blocks:
        opens = isinstance(block, Table) or block.tone in ("title", "heading")
        after_heading = isinstance(previous, Line) and previous.tone == "heading"
        if previous and not after_heading and (opens or isinstance(previous, Table)):
            console.print()
        console.print(_grid(block.trimmed()) if isinstance(block, Table) else _line(block))
        previous = block


def _line(line: Line) -> RenderableType:
    text = Text(harmless(line.text), _STYLES.get(line.tone, ""))
    if line.tone != "item":
        return text
    item = Grid.grid(padding=(0, 1))
    item.add_column()
    item.add_column(overflow="fold")
    item.add_row("-", text)
    return item


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), show_footer=bool(table.total))
    for index, column in enumerate(table.columns):
        footer = Text(harmless(table.total[index]) if table.total else "")
        numeric = column in table.numeric
        grid.add_column(Text(harmless(column)), footer, justify="right" if numeric else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*(Text(harmless(cell)) for cell in row), style="bold" if table.is_heading(row) else "")
    return grid
