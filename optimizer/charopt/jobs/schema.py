"""`charopt schema`: the request format for editors."""

from typing import Any

from charopt.formats.json_schema import request_json_schema
from charopt.systems.registry import SYSTEMS


def schema() -> dict[str, Any]:
    """A JSON Schema of requests."""
    return request_json_schema(list(SYSTEMS))
