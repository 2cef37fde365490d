"""Writing a result in the format that a file's extension names."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from charopt.errors import RequestError
from charopt.formats.files import write_text
from charopt.formats.names import listing
from charopt.result import Builds, Result


def as_json(result: Result | Builds) -> str:
    return json.dumps(result.to_dict(), indent=2) + "\n"


WRITERS: dict[str, Callable[[Result | Builds], str]] = {".json": as_json}


def check_format(path: Path) -> None:
    if path.suffix.casefold() not in WRITERS:
        raise RequestError(f"{path}: names no format that charopt writes. End it in {listing(WRITERS)}.")


def save(result: Result | Builds, path: str | os.PathLike[str], *, overwrite_input: bool = False) -> None:
    path = Path(path)
    check_format(path)
    builds = result.builds if isinstance(result, Builds) else (result,)
    inputs = {source.resolve() for each in builds if each._basis for source in each._basis.assembly.request.inputs}
    if path.resolve() in inputs and not overwrite_input:
        raise RequestError(f"{path}: is an input of this request. Choose another name, or pass --overwrite-input.")
    write_text(path, WRITERS[path.suffix.casefold()](result))
