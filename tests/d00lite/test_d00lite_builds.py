"""Creation, prices and prerequisites."""

from itertools import permutations, product

import pytest

import charopt

DWARF = {"Dwarf": True, "STR": 75, "DEX": 60, "Warrior": {"level": 1, "role": "primary"}}
IN_PLAY = {"system": "d00lite", "campaign": {"creation": "none"}}
NEW = {"system": "d00lite"}


def levels(result, *names):
    return [result.trait(name).level for name in names]


def complaints(result):
    assert result.status == "illegal"
    return " ".join(problem.message for problem in result.problems)


def test_the_dwarf_warrior_is_a_legal_new_character():
    result = charopt.check({**NEW, "character": DWARF})
    assert (result.status, result.spent) == ("legal", {"dp": 0})
    assert levels(result, "Warrior (Melee)", "Warrior (Ranged)", "Body Points") == [68, 60, 43]
    assert levels(result, "Move", "Lift", "Initiative") == [6, 187.5, 1]


def test_the_solver_assigns_race_scores_roles_and_first_level():
    goals = {"Warrior (Ranged)": 2, "Scout (Score)": 1}
    result = charopt.optimize({**NEW, "measure": "level", "campaign": {"any_race": True}, "goals": goals})
    assert levels(result, "Halfling", "DEX", "Warrior (Ranged)", "Scout (Score)") == [1, 75, 38 + 10 + 20, 30 + 10]


def test_a_race_gives_nothing_unless_it_is_named():
    result = charopt.optimize({**NEW, "measure": "level", "goals": {"STR": 1}})
    assert result.score == 65
    assert any("No race" in note for note in result.notes)


def test_other_starting_scores_can_be_given():
    request = {**NEW, "measure": "level", "campaign": {"scores": [55, 70, 70, 42]}, "goals": {"LOG": 1, "WIL": 1}}
    assert charopt.optimize(request).score == 140


def test_the_optimum_matches_exhaustive_search():
    def best():
        roles = [(20, 10), (10, 20)]
        for (strength, logic), (warrior_role, caster_role) in product(permutations((50, 55, 60, 65), 2), roles):
            for warrior, caster, more_str, more_log in product(range(4), range(4), range(13), range(13)):
                final = strength + 10 + more_str
                cost = sum(2 if score >= 75 else 1 for score in range(strength + 11, final + 1)) + more_log
                cost += max(logic + more_log - 74, 0)
                cost += sum(3 * level for top in (warrior, caster) for level in range(1, top + 1))
                if cost - (3 if warrior or caster else 0) <= 12:
                    melee = min(-(-final // 2) + 10 * warrior + warrior_role, 94) + 1
                    spell = -(-(logic + more_log) // 2) + 10 * caster + caster_role + 1 if caster else 0
                    yield 3 * melee + 2 * spell + 4 * (-(-final // 2) + 5)

    goals = {"Warrior (Melee)": 3, "Spellcaster": 2, "Body Points": 4}
    result = charopt.optimize({**NEW, "budget": 12, "character": {"Dwarf": True}, "goals": goals})
    assert (result.status, result.score) == ("optimal", max(best()))


@pytest.mark.parametrize(("present", "wanted", "dp"), [(60, 74, 14), (74, 75, 2), (70, 80, 4 + 12), (98, 101, 2 + 8)])
def test_an_ability_point_is_priced_by_the_new_score(present, wanted, dp):
    result = charopt.optimize({**IN_PLAY, "character": {"STR": present}, "limits": {"STR": wanted}})
    assert result.spent == {"dp": dp}


def test_a_skill_level_costs_three_times_the_new_level_and_is_marked_unconfirmed():
    result = charopt.optimize({**IN_PLAY, "character": DWARF, "limits": {"Warrior": 3}})
    assert result.spent == {"dp": 6 + 9}
    assert any("unconfirmed" in note and "skill level" in note for note in result.notes)


def test_a_result_that_buys_only_confirmed_things_leans_on_nothing():
    result = charopt.optimize({**IN_PLAY, "character": DWARF, "limits": {"Mighty Blow": True, "STR": 76}})
    assert result.spent == {"dp": 2 + 2}
    assert not any("unconfirmed" in note for note in result.notes)


@pytest.mark.parametrize(
    ("technique", "dp"),
    [("Mighty Blow", 3 + 2), ("Riposte", 3 + 2), ("Fast Casting", 3 + 2), ("Jackpot", 2), ("Armor Ablation", 3 + 2)],
)
def test_a_technique_brings_the_level_that_it_requires(technique, dp):
    assert charopt.optimize({**IN_PLAY, "limits": {technique: True}}).spent == {"dp": dp}


def test_too_few_dp_for_a_technique_is_infeasible():
    assert charopt.optimize({**NEW, "budget": 1, "limits": {"Mighty Blow": True}}).status == "infeasible"


@pytest.mark.parametrize(
    ("character", "words"),
    [
        ({"Warrior": 7}, "above level 6"),
        ({"Mighty Blow": True}, "Combat Level"),
        ({"Soldier": 1, "Riposte": True}, "Warrior"),
        ({"Warrior": 1, "Mighty Blow": 2}, "only once"),
        ({"Spellcaster": 1, "Skillful Casting": 2}, "at most as often"),
        ({"Elf": True, "Dwarf": True}, "one race"),
        ({"Warrior": {"role": "primary"}, "Thief": {"role": "primary"}}, "one skill can be primary"),
    ],
)
def test_broken_rules_are_named(character, words):
    assert words in complaints(charopt.check({**IN_PLAY, "character": character}))


def test_a_new_character_has_each_score_once_and_one_free_level():
    assert charopt.check({**NEW, "character": {"STR": 65, "DEX": 65}}).spent == {"dp": 5}
    assert charopt.check({**NEW, "character": {"Warrior": 1, "Thief": 1}}).status == "illegal"
    assert "below the score" in complaints(charopt.check({**NEW, "character": {"Dwarf": True, "STR": 55}}))


def test_race_and_roles_cannot_be_taken_in_play():
    result = charopt.optimize({**IN_PLAY, "budget": 0, "allow": ["Dwarf"], "goals": {"Warrior (Melee)": 1}})
    assert result.trait("Warrior (Melee)").level == 25


def test_a_skill_that_needs_training_is_useless_at_level_0_even_if_primary():
    result = charopt.check({**IN_PLAY, "character": {"Cleric": {"role": "primary"}}, "goals": {"Cleric": 1}})
    assert (result.trait("Cleric (Score)").level, result.goals[0].value) == (None, 0)


@pytest.mark.parametrize(("role", "spells"), [("primary", 6), ("secondary", 3)])
def test_a_primary_spellcaster_learns_two_spells_a_level(role, spells):
    character = {"Spellcaster": {"level": 3, "role": role}, "Skillful Casting": 3}
    result = charopt.check({**IN_PLAY, "character": character})
    assert (result.status, result.trait("Spells Known").level) == ("legal", spells)


def test_initiative_dice_come_at_65():
    assert levels(charopt.check({**IN_PLAY, "character": {"DEX": 65, "LOG": 64}}), "Initiative") == [2]


def test_a_covert_ops_agent_qualifies_through_that_games_skills():
    result = charopt.optimize({**IN_PLAY, "allow": ["Pilot"], "limits": {"Mighty Blow": True}})
    assert sum(levels(result, "Soldier", "Martial Artist")) == 1


@pytest.mark.parametrize("path", ["examples/d00lite/dwarf-veteran.toml", "examples/d00lite/elf-spellbow.toml"])
def test_the_examples_are_proved(root, path):
    assert charopt.optimize(root / path).status == "optimal"


def test_the_starter_runs_as_it_is(tmp_path):
    charopt.init("d00lite", tmp_path / "hero.toml")
    assert charopt.optimize(tmp_path / "hero.toml").status == "optimal"


def test_a_race_that_the_character_is_not_is_never_chosen():
    request = {"budget": 0, "measure": "level", "character": {"Elf": False}, "goals": {"LOG": 1}}
    assert [charopt.optimize({**start, **request}).score for start in (NEW, IN_PLAY)] == [65, 50]


def test_abilities_that_no_order_of_the_scores_gives_blame_no_single_one():
    character = {"Elf": True, "STR": 50, "DEX": 75, "LOG": 60, "WIL": 55}
    result = charopt.check({"system": "d00lite", "budget": 20, "character": character})
    assert result.status == "illegal"
    assert "The abilities cannot come from 50, 55, 60 and 65" in complaints(result)
    assert "STR" not in complaints(result)
