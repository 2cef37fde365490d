"""Checking a sheet and optimizing from it. Skills are DX/A at DX 10 unless they say otherwise: 9, 10, 11, 12 for 1, 2,
4, 8 points (B170)."""

import gcs_files as g
import pytest

import charopt


@pytest.fixture
def check(tmp_path):
    return lambda **parts: charopt.check(g.write(tmp_path / "hero.gcs", g.sheet(**parts)))


@pytest.fixture
def optimize(tmp_path):
    return lambda sheet, **request: charopt.optimize({"sheet": g.write(tmp_path / "hero.gcs", sheet), **request})


def messages(result):
    return " ".join(problem.message for problem in result.problems)


def test_stored_results_are_ignored_and_rows_keep_their_ids(check):
    row = g.skill("Bow", 4, calc={"level": 30})
    found = check(skills=[row]).trait("bow")
    assert (found.level, found.cost, found.id, found.relative) == (11, {"points": 4}, row["id"], "DX+1")


def test_attributes_follow_their_formulas_and_bonuses(check):
    quick = g.leveled("Quick", 5, 2, features=[g.attribute_bonus("basic_speed", 0.25, per_level=True)])
    result = check(adj={"dx": 1, "iq": 2, "will": -1, "basic_speed": 0.25}, traits=[quick])
    assert g.levels(result, "Will", "Basic Speed", "Basic Move", "Dodge") == [11, 6, 6, 9]
    assert result.spent == {"points": 20 + 40 - 5 + 5 + 10}


def test_size_and_cost_reduction_make_strength_cheaper_down_to_a_fifth(check):
    paws = g.trait("Paws", features=[{"type": "cost_reduction", "attribute": "st", "percentage": 40}])
    assert g.points(check(adj={"st": 5}, profile={"SM": 1}, traits=[paws]), "ST") == 25
    assert g.points(check(adj={"st": 5}, profile={"SM": 9}, traits=[paws]), "ST") == 10
    assert g.points(check(adj={"hp": 3}, profile={"SM": 1}), "HP") == 6


def test_lifting_strength_raises_lift_but_not_strength(check):
    back = g.trait("Strong Back", features=[g.attribute_bonus("st", 5, limitation="lifting_only")])
    assert g.levels(check(traits=[back]), "ST", "HP", "Basic Lift") == [10, 10, 45]


def test_a_custom_attribute_may_follow_a_skill_and_carry_another(check):
    grip = {
        "id": "grip",
        "name": "Grip",
        "type": "integer_ref",
        "base": '$st + iff(entity.skillLevel("Bow") > $dx, 2, 0)',
    }
    result = check(custom=[grip], skills=[g.skill("Bow", 4), g.skill("Squeeze", 1, "grip/e")])
    assert g.levels(result, "Grip", "Squeeze") == [12, 12]


@pytest.mark.parametrize("formula", ["Math.random()", "$luck + 1", "entity.skillLevel('Gamble')"])
def test_what_cannot_be_computed_is_held_and_reported(tmp_path, formula):
    luck = {"id": "luck", "name": "Fate", "type": "integer", "base": formula, "cost_per_point": 4}
    data = g.sheet(custom=[luck], adj={"luck": 2}, skills=[g.skill("Gamble", 1, "luck/e")])
    data["attributes"][-1]["calc"] = {"value": 13}
    result = charopt.respec(g.write(tmp_path / "hero.gcs", data))
    assert (g.levels(result, "Fate", "Gamble"), g.points(result, "Fate")) == ([13, 13], 8)
    assert any("formula of Fate" in note for note in result.notes)


def pair(stored=None):
    """A and B default from each other at -2, and A is at 15."""
    first = g.skill("A", 20, defaults=[g.default("B", -2)])
    second = g.skill("B", 4, defaults=[g.default("A", -2)])
    if stored:
        row = first if stored == "A" else second
        row["defaulted_from"] = row["defaults"][0]
    return [first, second]


@pytest.mark.parametrize(("stored", "level"), [("B", 14), ("A", 11), (None, 11)])
def test_the_stored_direction_of_a_default_holds_or_else_the_earlier_row_defaults(check, stored, level):
    assert g.levels(check(skills=pair(stored)), "A", "B") == [15, level]


def test_a_skill_with_points_keeps_its_stored_default_though_another_is_better(check):
    defaults = [g.default("A", -4), g.default("C", -2)]
    skills = [g.skill("A", 20), g.skill("C", 20), g.skill("B", 4, defaults=defaults, defaulted_from=defaults[0])]
    assert check(skills=skills).trait("B").level == 12


def test_a_default_needs_a_point_and_leaves_bonuses_behind(check):
    knack = g.trait("Knack", features=[g.skill_bonus("A", 4)])
    skills = [
        g.skill("A", 20),
        g.skill("B", 0, defaults=[g.default("A", -2)]),
        g.skill("C", 0, defaults=[g.default("B")]),
    ]
    assert g.levels(check(traits=[knack], skills=skills), "A", "B", "C") == [19, 13, None]


def test_an_attribute_default_stops_at_twenty(check):
    assert check(adj={"dx": 14}, skills=[g.skill("A", 0, defaults=[g.default("dx", -5)])]).trait("A").level == 15


def test_wildcards_optional_specialties_and_half_stats(check):
    skills = [
        g.skill("Sword!", 24, "dx/w"),
        g.skill("Lore", 4, "iq/h", optional_specialization="Elves"),
        g.skill("Lore", 0, "iq/h"),
    ]
    assert g.levels(check(skills=skills), "Sword!", "Lore (Elves)", "Lore") == [10, 11, 9]
    halved = check(adj={"dx": 4}, settings={"use_half_stat_defaults": True}, skills=[g.skill("A", 2)])
    assert halved.trait("A").level == 12


def test_features_may_grant_points_and_levels(check):
    features = [
        g.skill_bonus("A", 3, type="skill_point_bonus"),
        {"type": "trait_bonus", "name": g.is_("Knack"), "amount": 1},
    ]
    knack = g.leveled("Knack", 5, 1, features=[g.skill_bonus("B", 1, per_level=True)])
    result = check(traits=[g.trait("Gift", features=features), knack], skills=[g.skill("A", 1), g.skill("B", 1)])
    assert (g.levels(result, "A", "Knack", "B"), result.spent) == ([11, 2, 11], {"points": 7})


def test_only_enabled_traits_and_equipped_items_give_bonuses(check):
    bonus = [g.skill_bonus("@Skill@", 1)]
    filled = {"features": bonus, "replacements": {"Skill": "A"}}
    traits = [g.group("Off", g.trait("Knack", **filled), disabled=True), g.trait("Unfilled", features=bonus)]
    result = check(
        traits=traits,
        skills=[g.skill("A", 2)],
        equipment=[g.item("Kit", "1 lb", **filled), g.item("Spare", "1 lb", equipped=False, **filled)],
    )
    assert result.trait("A").level == 11
    assert any("@Skill@" in note for note in result.notes)


def loaded(**parts):
    """45 lb on a Basic Lift of 20 is medium encumbrance; it is light from ST 11 (B17)."""
    skills = [
        g.skill("Sneak", 8, encumbrance_penalty_multiplier=1),
        g.skill("Tail", 0, defaults=[g.default("Sneak", -4)]),
    ]
    return {"skills": skills, "equipment": [g.item("Pack", "45 lb")], **parts}


def test_encumbrance_lowers_move_dodge_skills_and_their_defaults(check):
    assert g.levels(check(**loaded()), "Encumbrance", "Move", "Dodge", "Sneak", "Tail") == [2, 3, 6, 10, 6]


def test_more_strength_lightens_the_load(optimize):
    result = optimize(g.sheet(**loaded()), limits={"Dodge": 7, "Tail": 7})
    assert (g.levels(result, "ST", "Sneak"), result.spent) == ([11, 11], {"points": 18})


def test_the_load_counts_against_a_skill_from_the_catalog(optimize):
    assert g.points(optimize(g.sheet(**loaded()), limits={"Climbing": 9}), "Climbing") == 4


def test_lost_hit_points_halve_move_and_dodge(tmp_path):
    data = g.sheet()
    data["settings"]["attributes"][-1]["thresholds"] = [{"value": "$hp / 3", "ops": ["halve_move", "halve_dodge"]}]
    data["attributes"][-1]["damage"] = 7
    assert g.levels(charopt.check(g.write(tmp_path / "hero.gcs", data)), "Move", "Dodge") == [3, 4]


def test_techniques_rise_from_their_base_up_to_their_limit(check):
    skills = [
        g.skill("Karate", 12, "dx/h"),
        g.technique("Kicking", 2, g.default("Karate", -2), limit=0),
        g.technique("Jab", 5, g.default("Karate", -2), "a", limit=0),
        g.technique("Jam", 2, g.default("Karate", -1, type="parry")),
        g.technique("Crush", 0, g.default("st", -4)),
    ]
    result = check(skills=skills)
    assert g.levels(result, "Kicking (Karate)", "Jab", "Jam", "Crush (ST)") == [11, 12, 9, 6]
    assert any("Jab (Karate) has 3 wasted points" in note for note in result.notes)


def test_spells_take_their_bonuses_and_ritual_spells_follow_their_path(check):
    bonus = {"type": "spell_bonus", "match": "college_name", "name": g.is_("Fire"), "amount": 1, "per_level": True}
    ritual = {"base_skill": "Ritual Magic", "prereq_count": 3, "difficulty": "h"}
    result = check(
        traits=[g.leveled("Fire Magery", 6, 2, features=[bonus])],
        skills=[g.skill("Ritual Magic", 16, "iq/vh"), g.skill("Ritual Magic", 8, "iq/vh", specialization="Air")],
        spells=[
            g.spell("Spark"),
            g.spell("Drip", college="Water", points=0),
            g.spell("Gust", college="Air", id=g.tid("r"), points=2, **ritual),
            g.spell("Flare", id=g.tid("r"), points=0, **ritual),
        ],
    )
    assert g.levels(result, "Spark", "Drip", "Gust", "Flare") == [10, None, 10 - 3 + 1, 12 - 6 - 3 + 2]


def test_a_weapon_line_has_its_level_and_parry(check):
    blade = g.weapon("Thrust", g.default("dx", -5), g.default("Rapier"), parry="+1F", strength="11")
    reflexes = g.trait("Reflexes", features=[g.attribute_bonus("parry", 1)])
    result = check(
        traits=[reflexes], skills=[g.skill("Rapier", 20)], equipment=[g.item("Foil", "25 lb", weapons=[blade])]
    )
    assert g.levels(result, "Foil: Thrust", "Foil: Thrust Parry") == [15 - 1 - 1, 14 // 2 + 3 + 1 + 1 - 1]


def test_alternative_abilities_cost_a_fifth(check):
    powers = g.group("Bolts", g.trait("Ice", 20), g.trait("Fire", 40), container_type="alternative_abilities")
    assert check(traits=[powers]).spent == {"points": 44}


def test_rows_of_one_name_stay_apart(check):
    result = check(
        traits=[g.trait("Shield", 5)], skills=[g.skill("Shield", 1), g.skill("Shield", 4)], spells=[g.spell("Shield")]
    )
    assert g.levels(result, "Shield", "Shield #2", "Shield (Spell)", "Shield (Trait)") == [9, 11, 8, 1]


def test_wasted_points_are_noted_but_legal(check):
    result = check(skills=[g.skill("A", 7), g.skill("B", 8)])
    assert result.status == "legal"
    assert [note for note in result.notes if "wasted" in note] == [
        "A has 3 wasted points of its 7: 4 would give the same level, 11."
    ]


def test_overspending_is_illegal(check):
    result = check(adj={"dx": 1}, total_points=15)
    assert result.status == "illegal"
    assert "5 more than the 15" in messages(result)


def test_unmet_prerequisites_and_too_many_levels_are_illegal(check):
    spells = [g.spell("Spark"), g.spell("Blaze", g.needs_spells("Spark"), g.needs_trait("Magery", 2))]
    result = check(traits=[g.leveled("Magery", 10, 1), g.leveled("Knack", 5, 5, max_levels="4")], spells=spells)
    assert "Blaze needs Spark and Magery 2." in messages(result)
    assert "Knack is above its highest level, 4." in messages(result)


def test_spells_that_only_count_each_other_cannot_be_learned(check):
    circle = [g.spell("A", g.needs_spells("B")), g.spell("B", g.needs_spells("C")), g.spell("C", g.needs_spells("A"))]
    assert check(spells=circle).status == "illegal"


def test_a_fault_that_the_sheet_has_does_not_stop_a_search(optimize):
    result = optimize(g.sheet(spells=[g.spell("Blaze", g.needs_trait("Magery", 2))]), limits={"Blaze": 9})
    assert (result.status, result.spent) == ("optimal", {"points": 2})
    assert any("prerequisites of Blaze" in note for note in result.notes)


def test_the_point_total_is_the_budget_and_nothing_is_taken_back(optimize):
    sheet = g.sheet(skills=[g.skill("A", 8), g.skill("B", 1)], total_points=12)
    result = optimize(sheet, goals={"B": 1})
    assert (g.levels(result, "A", "B"), result.spent) == ([12, 11], {"points": 12})
    assert optimize(sheet, goals={"B": 1}, budget=16).trait("B").level == 12


def test_bonuses_and_defaults_cross_between_sheet_and_catalog(optimize):
    knack = g.trait("Knack", features=[g.skill_bonus("Shortsword", 2)])
    sheet = g.sheet(traits=[knack], skills=[g.skill("Broadsword", 20)])
    result = optimize(sheet, limits={"Shortsword": 15, "Combat Reflexes": True, "Feint (Broadsword)": 16})
    assert g.levels(result, "Shortsword", "Parry (Broadsword)", "Dodge") == [15, 11, 9]
    assert result.spent == {"points": 20 + 15 + 2}


def test_a_trait_of_the_sheet_is_raised_only_if_it_is_named(optimize):
    names = ["A", "B", "C"]
    knack = g.leveled("Knack", 5, 1, features=[g.skill_bonus(name, 1, per_level=True) for name in names])
    sheet = g.sheet(traits=[knack], skills=[g.skill(name, 8) for name in names])
    assert optimize(sheet, limits=dict.fromkeys(names, 14)).spent == {"points": 29 + 12}
    assert optimize(sheet, limits=dict.fromkeys(names, 14), allow=["Knack"]).spent == {"points": 29 + 5}


def test_a_technique_of_the_sheet_does_the_damage_that_the_catalog_gives_it(optimize):
    sheet = g.sheet(skills=[g.skill("Karate", 12, "dx/h"), g.technique("Kicking", 3, g.default("Karate", -2), limit=0)])
    goals = {"Kicking (Karate)": {"measure": "damage"}}
    typed = {"system": "gurps", "character": {"Karate": 12, "Kicking (Karate)": 12}, "goals": goals}
    assert optimize(sheet, budget=15, goals=goals).score == charopt.check(typed).score > 0


def test_a_custom_attribute_is_raised_for_the_skills_on_it(optimize):
    mana = {"id": "mana", "name": "Mana", "type": "integer", "base": "10", "cost_per_point": 3}
    result = optimize(g.sheet(custom=[mana], skills=[g.skill("Weave", 4, "mana/a")]), limits={"Weave": 13})
    assert (result.trait("Mana").level, result.spent) == (12, {"points": 4 + 6})
