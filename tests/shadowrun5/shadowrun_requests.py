"""Short ways to ask about a Shadowrun character."""

import charopt


def request(creation, character=None, campaign=None, **more):
    campaign = {"creation": creation, **(campaign or {})}
    return {"system": "shadowrun5", "campaign": campaign, "character": character or {}, **more}


def check(creation, character, **more):
    return charopt.check(request(creation, character, **more))


def optimize(creation, character=None, **more):
    return charopt.optimize(request(creation, character, **more))


def karma_for(limits, character=None, **more):
    """The least karma that meets the limits in play, or None if none does."""
    result = optimize("none", character, limits=limits, **more)
    assert result.status in ("optimal", "infeasible")
    return result.spent.get("karma")


def value(character, name, measure, *, weapon=None, opponent=None, campaign=None, catalogs=(), allow=(), **options):
    """What a goal is worth to a legal character in play."""
    tables = {"weapon": weapon or {}, "opponent": opponent or {}, "catalogs": list(catalogs), "allow": list(allow)}
    result = check("none", character, campaign=campaign, goals={name: {"measure": measure, **options}}, **tables)
    assert result.status == "legal", problems(result)
    return result.goals[0].value


def problems(result):
    return " ".join(problem.message for problem in result.problems)
