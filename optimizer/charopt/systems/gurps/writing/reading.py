"""A sheet that is being written, read back as `charopt check` will read it."""

from charopt.core.evaluator import Evaluation
from charopt.core.graph import reach
from charopt.core.problem import Build, Problem
from charopt.formats import catalog
from charopt.formats.gcs.documents import sheet_from
from charopt.formats.gcs.ids import Object
from charopt.formats.request import Request
from charopt.systems.draft import Draft
from charopt.systems.gurps.game import Gurps


class Reading:
    """The rows of `sheet` hold the very objects of `data`, so writing into a row's `raw` writes into the file."""

    def __init__(self, data: Object, origin: str) -> None:
        self.data, self.sheet = data, sheet_from(data, origin)
        game = Gurps(Request(origin, "gurps"), catalog.built_in("gurps"), self.sheet)
        draft = Draft(game.resolve, dict.fromkeys(reach(game.standing(), game.needs)), frozenset(), {})
        game.define(draft)
        problem = game.as_it_stands(Problem(draft.purchases, draft.skills, draft.traits, tuple(draft.currencies)))
        assert game.library.character
        self.scope, self.setting, self.character = game.scope, game.library.setting, game.library.character
        self.values = Evaluation(problem, Build(draft.held, draft.sources))
        self._names = {id(row.raw): name for row, name in self.character.names.items()}

    def name(self, row: Object) -> str:
        """The trait that a row of the file became."""
        return self._names[id(row)]
