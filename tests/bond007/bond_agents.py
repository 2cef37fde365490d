"""Small James Bond 007 requests."""

import charopt

HTH = "Hand-to-Hand Combat"
PRIMARY, SECONDARY = {"role": "primary"}, {"role": "secondary"}


def in_play(character, campaign=None, **rest):
    return {"system": "bond007", "campaign": {"creation": "none", **(campaign or {})}, "character": character, **rest}


def value(character, name, campaign=None, catalogs=(), **goal):
    """What one goal is worth to a character as it stands."""
    request = in_play(character, campaign, goals={name: {"weight": 1, **goal}}, catalogs=list(catalogs))
    return charopt.check(request).to_dict()["goals"][0]["value"]


def ease(character, name, chance, campaign=None, **goal):
    """The ease factor of a roll at a primary chance, read where neither end of the odds hides it."""
    for modifier in range(-9, 9):
        if (percent := value(character, name, campaign, modifier=modifier, **goal)) >= chance:
            return percent / chance - modifier
    return None


def problems(request):
    return " ".join(problem["message"] for problem in charopt.check(request).to_dict()["problems"])
