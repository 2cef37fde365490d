"""Prices and caps, in play and at creation."""

from itertools import permutations, product

import pytest

import charopt


def request(kind="mortal", creation="dots", campaign=(), **tables):
    return {"system": "wod20", "campaign": {"kind": kind, "creation": creation, **dict(campaign)}, **tables}


def problems(result):
    return " ".join(problem.message for problem in result.problems)


@pytest.mark.parametrize(
    ("kind", "campaign", "character", "limits", "xp"),
    [
        ("mortal", {}, {}, {"Brawl": 5}, 23),
        ("mortal", {}, {}, {"Strength": 5}, 40),
        ("mortal", {}, {"Brawl": 2}, {"Brawl": 4}, 4 + 6),
        ("mortal", {}, {"Courage": 3}, {"Willpower": 5}, 3 + 4),
        ("mortal", {}, {"Courage": 3}, {"Courage": 4, "Willpower": 4}, 6 + 3),
        ("mortal", {}, {"Courage": 4, "Willpower": 2}, {"Willpower": 3}, 2),
        ("vampire", {}, {"Humanity": 6}, {"Humanity": 7}, 12),
        ("vampire", {"clan": "brujah"}, {}, {"Potence": 3}, 10 + 5 + 10),
        ("vampire", {"clan": "Ventrue"}, {}, {"Potence": 3}, 10 + 7 + 14),
        ("vampire", {"clan_disciplines": ["potence"]}, {}, {"Potence": 2}, 10 + 5),
        ("vampire", {}, {}, {"Potence": 3}, 10 + 6 + 12),
        ("vampire", {"generation": 7}, {"Strength": 5}, {"Strength": 6}, 20),
        ("mage", {}, {}, {"Willpower": 6}, 5),
        ("mage", {"affinity": "Forces"}, {"Arete": 3}, {"Forces": 3}, 10 + 7 + 14),
        ("mage", {"affinity": "Forces"}, {}, {"Life": 2}, 10 + 8 + 8),
        ("mortal", {"background_xp": True}, {}, {"Allies": 2}, 5 + 3),
        ("mortal", {}, {}, {"Thunder Kick": True}, 9 + 5),
        ("mortal", {}, {"Martial Arts (Soft)": 1}, {"Mantis Strike": True}, 2 + 4),
        ("mortal", {}, {"Martial Arts": 2}, {"Martial Arts (Hard)": 3}, 4),
    ],
)
def test_experience_is_priced_by_the_rating_before_the_raise(kind, campaign, character, limits, xp):
    result = charopt.optimize(request(kind, "none", campaign, character=character, limits=limits))
    assert (result.status, result.spent) == ("optimal", {"xp": xp})


@pytest.mark.parametrize(
    ("kind", "campaign", "character", "limits"),
    [
        ("mortal", {}, {}, {"Strength": 6}),
        ("vampire", {"generation": 6}, {}, {"Strength": 8}),
        ("vampire", {"clan": "Nosferatu"}, {}, {"Appearance": 1}),
        ("mortal", {}, {"Allies": 1}, {"Allies": 2}),
        ("mortal", {}, {}, {"Ambidextrous": True}),
        ("mortal", {}, {}, {"Death Strike": True, "Mantis Strike": True}),
        ("mortal", {}, {"Martial Arts (Soft)": 1}, {"Hard Strike": True}),
        ("mage", {}, {}, {"Forces": 3, "Arete": {"max": 2}}),
    ],
)
def test_no_experience_buys_what_the_rules_forbid(kind, campaign, character, limits):
    assert charopt.optimize(request(kind, "none", campaign, character=character, limits=limits)).status == "infeasible"


@pytest.mark.parametrize(
    ("kind", "character", "spent"),
    [
        ("mortal", {"Strength": 4, "Dexterity": 4, "Wits": 5, "Charisma": 4}, (13, 0, 0)),
        ("mortal", {"Strength": 5, "Dexterity": 4}, (6, 5, 0)),
        ("vampire", {"Strength": 5, "Dexterity": 4}, (7, 0, 0)),
        ("mortal", {"Brawl": 5}, (3, 4, 0)),
        ("mortal", {"Courage": 4, "Willpower": 6}, (3, 2, 0)),
        ("vampire", {"Conscience": 4, "Self-Control": 3, "Humanity": 8}, (5, 2, 0)),
        ("vampire", {"Potence": 4}, (3, 7, 0)),
        ("mortal", {"Allies": 4, "Fame": 3}, (5, 2, 0)),
        ("mage", {"Arete": 3, "Forces": 3, "Prime": 3, "Mind": 1}, (6, 15, 0)),
        ("mage", {"Arete": 4}, (0, 8, 24)),
        # Twelve dots: seven free, three for freebies, and experience for a fourth and a fifth.
        ("vampire", {"Strength": 5, "Dexterity": 5, "Stamina": 5}, (7, 15, 12 + 16)),
    ],
)
def test_dots_are_spent_first_then_freebies_then_experience(kind, character, spent):
    result = charopt.check(request(kind, character=character, budget=50))
    assert result.status == "legal"
    assert (result.spent["dots"], result.spent["freebies"], result.spent["xp"]) == spent


@pytest.mark.parametrize(
    ("kind", "character", "words"),
    [
        ("mortal", {"Brawl": 6}, "Brawl is above 5"),
        ("mortal", {"Strength": 5, "Dexterity": 5, "Stamina": 5}, "xp"),
        ("mage", {"Forces": 2}, "Forces is above Arete"),
        ("mage", {"Martial Arts (Hard)": 2, "Martial Arts (Soft)": 2}, "one style"),
        ("mortal", {"Brawl": 3, "Brawl (Kick)": True}, "Brawl >= 4"),
        ("mortal", {"Cursed": {"cost": -8}}, "more than 7 freebies"),
    ],
)
def test_check_names_the_broken_rule(kind, character, words):
    result = charopt.check(request(kind, character=character))
    assert result.status == "illegal"
    assert words in problems(result)


def test_flaws_give_freebies():
    result = charopt.check(request(character={"Brawl": 5, "Nightmares": {"cost": -1}}))
    assert result.spent == {"xp": 0, "freebies": 3, "dots": 3}


def test_discipline_dots_stay_in_the_clan():
    result = charopt.check(request("vampire", campaign={"clan": "Ventrue"}, character={"Potence": 1, "Dominate": 2}))
    assert (result.trait("Potence").cost, result.trait("Dominate").cost) == ({"freebies": 7}, {"dots": 2})


def test_technology_is_a_knowledge_for_a_vampire_and_a_skill_for_a_mage():
    tables = {"character": {"Intelligence": 3}, "goals": {"Intelligence + Technology": 1}}
    vampire, mage = (charopt.check(request(kind, **tables)).goals[0].value for kind in ("vampire", "mage"))
    # Three dice at 7 succeed with no 1 and a hit, or with one 1 and two hits.
    assert (vampire, mage) == (0, pytest.approx(100 * (0.9**3 - 0.5**3 + 3 * 0.1 * 0.4**2)))


def test_categories_show_their_rank_and_their_unspent_dots():
    result = charopt.check(request("vampire", character={"Wits": 5, "Perception": 3, "Strength": 5}))
    assert [result.trait(name).remarks for name in ("Mental", "Physical", "Social")] == [
        ("primary", "1 unspent"),
        ("secondary", "1 unspent"),
        ("tertiary", "3 unspent"),
    ]


def test_a_limit_on_a_category_pins_its_rank():
    result = charopt.optimize(request(limits={"Social": 6, "Mental": 4, "Strength": 5}))
    assert result.trait("Strength").cost == {"dots": 3, "freebies": 5}


def test_the_solver_ranks_and_pays_as_well_as_trying_everything():
    weights = {"Strength": 7, "Dexterity": 9, "Stamina": 4, "Wits": 8, "Perception": 5, "Charisma": 1}
    categories = [("Strength", "Dexterity", "Stamina"), ("Wits", "Perception"), ("Charisma",)]
    best = 0
    for ratings in product(range(1, 6), repeat=len(weights)):
        level = dict(zip(weights, ratings, strict=True))
        score = sum(weights[name] * level[name] for name in weights)
        # Twelve points of experience buy a fourth dot, or a second and a third, or three second dots.
        raises = [(name, dot) for name in weights for dot in range(2, level[name] + 1)]
        if score <= best or len(raises) > 13 + 4 + 3:
            continue
        for before in product(*(range(max(rating - 2, 1), rating + 1) for rating in ratings)):
            created = dict(zip(weights, before, strict=True))
            if sum(4 * (dot - 1) for name, dot in raises if dot > created[name]) > 12:
                continue
            wanted = [sum(created[name] - 1 for name in names) for names in categories]
            short = (sum(max(a - b, 0) for a, b in zip(wanted, dots, strict=True)) for dots in permutations((6, 4, 3)))
            if 5 * min(short) <= 21:
                best = score
                break
    result = charopt.optimize(request(budget=12, measure="level", goals=weights))
    assert (result.status, result.score) == ("optimal", best)


def test_the_selection_rule_allows_two_maneuvers_per_dot():
    limits = dict.fromkeys(("Hard Strike", "Snap Kick", "Elbow/Knee Strike"), True)
    result = charopt.optimize(request("mage", "none", {"maneuvers_per_dot": 2}, limits=limits))
    assert result.trait("Martial Arts").level == 2


@pytest.mark.parametrize(
    ("campaign", "character", "blood"),
    [({}, {}, 10), ({"generation": 8}, {}, 15), ({}, {"Generation": 3}, 13)],
)
def test_the_blood_pool_grows_with_generation(campaign, character, blood):
    assert charopt.check(request("vampire", "none", campaign, character=character)).trait("Blood Pool").level == blood
