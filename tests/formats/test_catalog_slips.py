"""Slips in house rules and in a game's own tables: none may cost the user a line in silence."""

import pytest

import charopt


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("[skills.Bow]\nbanned = true\n[Skills.Knife]\nbanned = true", '"skills" and "Skills"'),
        ("[attributes.DX]\ncost = 25\nCost = 30", '"cost" and "Cost"'),
        ("[skills.Bow]\ndefaults = { DX = -1, dx = -2 }", '"DX" and "dx"'),
        ('[skills.Juggling]\ndifficulty = "DX/A"\ndefaults = { DX = -1, dx = -2 }', '"DX" and "dx"'),
        ("[skills.Guns (Pistol)]\nbanned = true", "needs quotes"),
        ("[skills.Two-Handed Sword]\nbanned = true", "needs quotes"),
        ("[skills.Épée]\nbanned = true", "needs quotes"),
    ],
)
def test_a_slip_in_house_rules_is_named(tmp_path, rules, cause):
    (tmp_path / "rules.toml").write_text(rules, encoding="utf-8")
    with pytest.raises(charopt.RequestError, match=f"rules.toml: .*{cause}"):
        charopt.check({"system": "gurps", "catalogs": [tmp_path / "rules.toml"]})


@pytest.mark.parametrize(
    "tables",
    [
        {"campaign": {"skill_cap": 14, "Skill Cap": 18}},
        {"opponent": {"dodge": 8, "Dodge": 12}},
        {"goals": {"Karate": {"measure": "hit", "opponent": {"dodge": 8, "Dodge": 12}}}},
    ],
)
def test_a_key_of_a_game_under_two_spellings_is_refused(tables):
    with pytest.raises(charopt.RequestError, match="two spellings"):
        charopt.check({"system": "gurps", **tables})
