"""A level in `[character]` is the level that `check` reports, whatever defaults link it to other skills."""

import pytest

import charopt


def check(character):
    return charopt.check({"system": "gurps", "character": character})


def test_a_skill_is_not_raised_to_make_its_technique_legal():
    result = check({"Broadsword": 14, "Shortsword": 12, "Feint (Broadsword)": 19})
    assert result.status == "illegal"
    assert [result.trait(name).level for name in ("Broadsword", "Feint (Broadsword)")] == [14, 18]


def test_stated_levels_win_over_higher_ones_at_the_same_price():
    result = check({"Guns (Pistol)": 14, "Guns (Rifle)": 13})
    assert [result.trait(name).level for name in ("Guns (Pistol)", "Guns (Rifle)")] == [14, 13]
    assert result.to_dict()["spent"] == {"points": 16}


@pytest.mark.parametrize(("points", "level"), [(4, 15), (8, 16), (12, 17)])
def test_the_direction_with_the_higher_levels_wins_over_a_cheaper_one(points, level):
    result = check({"Broadsword": 16, "Shortsword": {"points": points}})
    assert [result.trait(name).level for name in ("Broadsword", "Shortsword")] == [16, level]
    assert result.trait("Broadsword").cost == {"points": 24}
