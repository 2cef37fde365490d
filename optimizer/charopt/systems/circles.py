"""Entries of a user's catalog that are computed from each other, whether or not the request reaches them."""

from collections.abc import Iterable, Mapping

from charopt.core.graph import cycles
from charopt.errors import RequestError
from charopt.systems.game import Game
from charopt.systems.house_rules import circular


def refuse_circles(game: Game, links: Mapping[str, Iterable[str]]) -> None:
    """Raises `RequestError` if `links`, from each entry to those that it is computed from, lead in a circle."""
    import networkx as nx

    graph = nx.DiGraph([(name, other) for name, others in links.items() for other in others])
    errors = [circular(game, circle, "is computed from itself") for circle in sorted(cycles(graph))]
    if errors:
        raise RequestError(*(message for error in errors for message in error.messages))
