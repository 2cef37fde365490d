"""A GURPS result as a GCS sheet."""

from charopt.errors import Mistake
from charopt.result import Result


def as_sheet(result: Result) -> str:
    """Raises a `Mistake`, about the file, for a result that no sheet can hold."""
    if result.system != "gurps":
        raise Mistake(f"cannot be written, since a GCS sheet holds only GURPS, not {result.system}. Use .json or .md.")
    if not result._basis or not result._basis.evaluation:
        raise Mistake(f"was not written, since there is no build: the result is {result.status}.")
    from charopt.systems.gurps.definitions import POINTS
    from charopt.systems.gurps.writing.sheet import sheet_text

    assembly = result._basis.assembly
    path = assembly.request.path
    unspent = result.available[POINTS] - result.spent[POINTS] if POINTS in result.available else None
    return sheet_text(assembly, result._basis.evaluation, result.name or (path.stem if path else "Unnamed"), unspent)
