import pytest
from bond_agents import HTH, PRIMARY, in_play, problems, value

import charopt

CHARACTERISTICS = ("STR", "DEX", "WIL", "PER", "INT")


def created(character, **rest):
    return {"system": "bond007", "character": character, **rest}


def spent(result):
    return sum(result.to_dict()["spent"].values())


@pytest.mark.parametrize(
    ("values", "points"),
    [
        pytest.param((9, 8, 8, 8, 7), 1500, id="Sawyer"),
        pytest.param((7, 9, 7, 9, 7), 1400, id="Jackson"),
        pytest.param((9, 7, 7, 7, 11), 1600, id="Georges"),
        pytest.param((6, 10, 10, 9, 8), 1800, id="Steele"),
        pytest.param((9, 12, 13, 14, 12), 4200, id="Hunter"),
    ],
)
def test_characteristics_cost_what_the_published_characters_paid(values, points):
    result = charopt.check(created(dict(zip(CHARACTERISTICS, values, strict=True))))
    assert sum(result.trait(name).cost.get("points", 0) for name in CHARACTERISTICS) == points


def test_sawyer_costs_3060_and_three_years_of_profession_make_that_a_rookie():
    skills = {"Charisma": 2, "Driving": 5, "Fire Combat": 7, HTH: 4, "Science": 2, "Seduction": 3, "Sixth Sense": 3}
    sawyer = dict(zip(CHARACTERISTICS, (9, 8, 8, 8, 7), strict=True)) | skills
    sawyer |= {"Stealth": 4, "Height": 6, "Appearance": {"band": "good looking"}}
    fresh = charopt.check(created(sawyer, campaign={"rank": "rookie"}))
    assert (fresh.status, spent(fresh)) == ("illegal", 3060)
    veteran = charopt.check(created(sawyer, campaign={"rank": "Rookie", "profession_years": 3}))
    assert (veteran.status, spent(veteran), veteran.trait("Reputation").level) == ("legal", 3000, 5 + 10 + 18)


def test_profession_pays_only_for_its_own_skills_and_a_style_a_year():
    campaign = {"profession_years": 2, "profession_skills": ["Driving"]}
    result = charopt.check(created({"Driving": 2, "Stealth": 3, "Judo": True}, campaign=campaign))
    assert result.trait("Profession").cost == {"points": -20 - 100}


@pytest.mark.parametrize(
    ("campaign", "limits", "points"),
    [
        ({}, {}, 440),
        ({"reputation_cap": 0}, {}, 600),
        ({"reputation_cap": 130}, {}, 120),
        ({}, {"Reputation": {"max": 5}}, 560),
        ({}, {"Appearance": {"band": "gorgeous"}}, 280),
    ],
)
def test_reputation_limits_how_cheap_the_looks_get(campaign, limits, points):
    assert spent(charopt.optimize(created({}, campaign=campaign, limits=limits))) == points


def test_stated_looks_stay_and_are_not_held_to_the_default_cap():
    result = charopt.optimize(created({"Height": 1, "Weight": 4, "Appearance": {"band": "Gorgeous"}}))
    assert [result.trait(name).level for name in ("Height", "Weight", "Appearance", "Reputation")] == [1, 4, 7, 95]


@pytest.mark.parametrize(("band", "chance"), [("ugly", 18), ("normal", 36), ("gorgeous", 81)])
def test_seduction_rolls_on_half_the_charisma_level_and_on_looks(band, chance):
    assert value({"WIL": 8, "Charisma": 5, "Seduction": 3, "Appearance": {"band": band}}, "Seduction") == chance


def test_an_unlearned_skill_rolls_its_base_at_minus_three():
    assert value({"DEX": 9, "PER": 8}, "Fire Combat") == 8 * 2
    assert value({"DEX": 9, "PER": 8}, "Driving") == 9 * 5


def test_a_characteristic_rolls_its_value_and_speed_counts_by_level():
    assert value({"WIL": 9}, "Willpower", modifier=2) == 63
    assert value({"DEX": 12, "PER": 12}, "Speed") == 3
    assert value({}, "First Aid", modifier=-2) == 60


def test_a_skill_has_a_level_and_a_primary_chance():
    agent = {"WIL": 9, "Stealth": 4}
    assert value(agent, "Stealth", measure="level") == 4
    assert value(agent, "Primary Chance (Stealth)", measure="level") == 13
    assert value(agent, "Stealth", up_to=2) == 55
    assert value(agent, "Stealth", quality=2) == 14


@pytest.mark.parametrize(
    ("character", "name", "level"),
    [
        ({"DEX": 8, "PER": 7}, "Speed", 1),
        ({"DEX": 8, "PER": 8}, "Speed", 2),
        ({"DEX": 12, "PER": 11}, "Speed", 2),
        ({"STR": 8}, "Damage Class", 1),
        ({"STR": 9}, "Damage Class", 2),
        ({"STR": 14}, "Damage Class", 3),
        ({"STR": 11}, "Carrying", 210),
        ({"WIL": 14}, "Running", 55),
        ({"WIL": 6}, "Stamina", 28),
    ],
)
def test_derived_values_step_where_the_table_says(character, name, level):
    assert charopt.check(in_play(character)).trait(name).level == level


@pytest.mark.parametrize(("strength", "dexterity", "level"), [(9, 12, 12), (8, 14, 14)], ids=["Bond", "Anya"])
def test_only_a_martial_art_lets_dexterity_cap_hand_to_hand(strength, dexterity, level):
    agent = {"STR": strength, "DEX": dexterity, HTH: level}
    assert "at most STR + 2" in problems(in_play(agent))
    assert "at most STR + 2" in problems(in_play(agent | {"Boxing": PRIMARY}))
    assert charopt.check(in_play(agent | {"Karate": PRIMARY})).status == "legal"


@pytest.mark.parametrize(
    ("character", "status"),
    [
        ({"STR": 9, "DEX": 12, HTH: 14, "Judo": True}, "legal"),
        ({"STR": 9, "DEX": 12, HTH: 15, "Judo": True}, "illegal"),
        ({"STR": 8, "DEX": 14, HTH: 16, "Judo": True}, "illegal"),
        ({"DEX": 5, "PER": 10, "Fire Combat": 12}, "legal"),
        ({"DEX": 5, "PER": 10, "Fire Combat": 13}, "illegal"),
        ({"Language": 12}, "legal"),
        ({"STR": 16}, "illegal"),
        ({"STR": 4}, "illegal"),
    ],
)
def test_caps(character, status):
    assert charopt.check(in_play(character)).status == status


@pytest.mark.parametrize(
    ("limits", "allow", "xp"),
    [
        ({HTH: 12}, [], 330 + 360 + 1500),
        ({HTH: 12}, ["Boxing", "Judo"], 330 + 360 + 300),
        ({"Stealth": 3}, [], 100 + 60 + 90),
        ({"Driving": 2}, [], 60),
        ({"DEX": 14}, [], 1950 + 2100),
    ],
)
def test_experience_prices(limits, allow, xp):
    assert spent(charopt.optimize(in_play({"STR": 9, "DEX": 12, HTH: 10}, limits=limits, allow=allow))) == xp


def test_a_trait_rises_by_one_a_mission():
    def status(level):
        return charopt.optimize(in_play({"Stealth": 3}, {"missions": 2}, limits={"Stealth": level})).status

    assert (status(5), status(6)) == ("optimal", "infeasible")


def test_the_optimum_matches_a_search_of_every_agent():
    def cost(strength, level):
        return sum(150 * n for n in range(9, strength + 1)) + sum(30 * n for n in range(7, level + 1))

    best = max(
        min(99, (strength + level) * (2 + style * ((strength + level >= 15) + (strength + level >= 25))))
        for strength in range(8, 16)
        for level in range(6, 16)
        for style in (0, 1)
        if level <= (15 if style else strength + 2) and cost(strength, level) + 300 * style <= 3000
    )
    goals = {"Kick": {"modifier": -2}}
    request = in_play({"STR": 8, "DEX": 13, HTH: 6}, budget=3000, allow=["Tae Kwon Do"], goals=goals)
    assert charopt.optimize(request).score == best


@pytest.mark.parametrize("name", ["field_agent", "dojo_leave"])
def test_the_examples_are_proved(root, name):
    assert charopt.optimize(root / "examples" / "bond007" / f"{name}.toml").status == "optimal"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"campaign": {"rank": "admiral"}}, "campaign.rank is not a rank"),
        ({"campaign": {"profession_years": 7}}, "Give 0 to 6"),
        ({"campaign": {"profession_skills": ["Bating"]}}, 'Did you mean "Boating"'),
        ({"campaign": {"missions": 2}}, "counts only in play"),
        ({"character": {"Height": 180}}, "character.Height is not a band"),
        ({"character": {"Appearance": {"band": "cute"}}}, "good looking"),
        ({"character": {"Judo": {"role": "third"}}}, '"primary" or "secondary"'),
        ({"character": {"Jujutsu": {"forms": ["Weapon"]}}}, "Kick or Punch, then Holds or Throws"),
        ({"opponent": {"sped": 2}}, 'Did you mean "speed"'),
        ({"opponent": {"maneuver": "Kik"}}, "opponent.maneuver is not a maneuver"),
        ({"weapon": {"damage_class": "Z"}}, "from A to L"),
        ({"goals": {"Kick": {"measure": "pool"}}}, "no dice pools"),
        ({"goals": {"Stealth": {"measure": "damage"}}}, "is not an attack"),
        ({"goals": {"Stealth": {"after": "Feint"}}}, "means nothing here"),
        ({"goals": {"Kick": {"quality": 7}}}, "goals.Kick has a wrong option: quality"),
        ({"goals": {"Kick": {"after": "Cartwheel"}}}, "leads into Knife Hand or Axe Kick"),
        ({"goals": {"Lunge": {"measure": "damage"}}}, "damage_bonus"),
        ({"goals": {"Knockout": {"measure": "damage"}}}, "willpower"),
    ],
)
def test_a_mistake_is_told_with_its_cure(keys, message):
    with pytest.raises(charopt.RequestError) as error:
        charopt.check({"system": "bond007", **keys})
    assert message in str(error.value)
