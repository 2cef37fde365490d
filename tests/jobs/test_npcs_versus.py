import itertools
import json
import tomllib
from fractions import Fraction

import pytest
from click.testing import CliRunner

import charopt
from charopt_cli.main import main

HERO = {"system": "gurps", "name": "Hero", "character": {"ST": 11, "DX": 12, "HT": 12, "Broadsword": 14}}
THUG = {
    "system": "gurps",
    "budget": 60,
    "limits": {"ST": {"max": 10}, "DX": {"max": 10}, "Spear": {"min": 11, "max": 18}},
    "npcs": {"distinct": ["Spear"]},
}


def chance(level):
    return Fraction(sum(sum(dice) <= min(level, 16) for dice in itertools.product(range(1, 7), repeat=3)), 216)


def lands(skill, defense):
    """B347, B381: a critical success allows no defense."""
    critical = chance(4 + (skill >= 15) + (skill >= 16))
    return float(100 * (critical + (chance(skill) - critical) * (1 - chance(defense))))


def against(limits):
    return THUG | {"npcs": THUG["npcs"] | {"versus": limits}}


def test_the_odds_are_those_of_the_dice():
    for npc in charopt.npcs(THUG, 8, versus=HERO).builds:
        (odds,) = npc.details["npc"]["versus"]
        spear = npc.trait("Spear").level
        assert (odds["name"], odds["hit_with"], odds["their_hit_with"]) == ("Hero", "Spear", "Broadsword")
        assert odds["hit"] == pytest.approx(lands(spear, 14 // 2 + 3))
        assert odds["their_hit"] == pytest.approx(lands(14, max(spear // 2 + 3, npc.trait("Dodge").level)))


def test_a_band_on_the_npcs_blow_holds_on_both_sides():
    roster = charopt.npcs(against({"hit": {"min": 40, "max": 50}}), 8, versus=HERO)
    allowed = [spear for spear in range(11, 19) if 40 <= lands(spear, 10) <= 50]
    assert sorted(npc.trait("Spear").level for npc in roster.builds) == allowed
    assert any("chance to land a blow on Hero must be" in problem.message for problem in roster.problems)


def test_a_floor_on_the_partys_blow_caps_the_npcs_parry():
    roster = charopt.npcs(against({"their_hit": {"min": 40}}), 8, versus=HERO)
    allowed = [spear for spear in range(11, 19) if lands(14, spear // 2 + 3) >= 40]
    assert sorted(npc.trait("Spear").level for npc in roster.builds) == allowed


def test_armor_given_for_either_side_lowers_the_damage_that_it_takes():
    def odds(table):
        return charopt.npcs(against(table), 1, versus=HERO).builds[0].details["npc"]["versus"][0]

    bare, armored = odds({}), odds({"npc": {"soak": 2}, "party": {"hero": {"soak": 20}}})
    assert 0 < armored["their_damage"] < bare["their_damage"]
    assert armored["damage"] == 0 < bare["damage"]


@pytest.mark.parametrize(
    ("npcs", "hero"),
    [
        ("shadowrun5-gangers", "shadowrun5/pit-fighter"),
        ("wod20-sabbat-pack", "wod20/akashic-in-play"),
        ("bond007-rival-agents", "bond007/dojo_leave"),
        ("d00lite-mercenaries", "d00lite/dwarf-veteran"),
    ],
)
def test_a_limit_on_the_partys_damage_binds_in_every_game(root, npcs, hero):
    def taken(request):
        roster = charopt.npcs(request, 4, versus=root / "examples" / f"{hero}.toml")
        return [npc.details["npc"]["versus"][0]["their_damage"] for npc in roster.builds]

    request = tomllib.loads((root / "examples" / "npcs" / f"{npcs}.toml").read_text(encoding="utf-8"))
    request["npcs"] = {"within": 30}
    most = max(free := taken(request))
    assert min(free) < most
    request["npcs"]["versus"] = {"their_damage": {"max": (limit := (min(free) + most) / 2)}}
    assert max(bound := taken(request)) <= limit
    assert len(bound) == 4


def test_a_character_of_another_game_is_refused():
    with pytest.raises(charopt.RequestError, match="Give characters of the same game"):
        charopt.npcs(THUG, 2, versus={"system": "wod20"})


def test_versus_takes_several_files_and_the_table_shows_each(root):
    files = [str(root / "examples" / name) for name in ("npcs/gurps-bandits.toml", "gurps/duelist.toml")]
    run = CliRunner().invoke(main, ["npcs", files[0], "-n", "2", "--versus", files[1], files[1]])
    assert run.exit_code == 0
    assert all(words in run.stdout for words in ("Odds against the party", "Duelist (1)", "Duelist (2)"))


@pytest.mark.parametrize(("weapon", "defense"), [("Guns (Pistol)", 9), ("Bow", 11), ("Spear", 12)])
def test_a_bullet_is_only_dodged_and_an_arrow_may_be_blocked(weapon, defense):
    """B374-376. The knight has Dodge 9, Block 11 and Parry 12."""
    knight = HERO | {"character": HERO["character"] | {"Broadsword": 18, "Shield": 16}}
    request = {"system": "gurps", "limits": {"DX": {"max": 10}, weapon: {"min": 14, "max": 14}}}
    (odds,) = charopt.npcs(request, 1, versus=knight).builds[0].details["npc"]["versus"]
    assert (odds["hit_with"], odds["hit"]) == (weapon, pytest.approx(lands(14, defense)))


def test_a_sheet_fights_with_the_weapon_and_the_armor_that_it_has(tmp_path):
    charopt.check(HERO).save(path := tmp_path / "hero.gcs")
    sheet = json.loads(path.read_text(encoding="utf-8"))
    swing = {"id": "wAAAAAAAAAAAAAAAA", "damage": {"type": "cut", "st": "sw", "base": "9"}, "reach": "1"}
    swing["defaults"] = [{"type": "skill", "name": "Broadsword"}]
    sheet["equipment"] = [
        {"id": "eAAAAAAAAAAAAAAAA", "description": "Sword", "quantity": 1, "equipped": True, "weapons": [swing]}
    ]
    sheet["settings"]["body_type"] = {"locations": [{"id": "torso", "calc": {"dr": {"all": 20}}}]}
    path.write_text(json.dumps(sheet), encoding="utf-8")
    (odds,) = charopt.npcs(THUG, 1, versus=path).builds[0].details["npc"]["versus"]
    assert odds["damage"] == 0
    # ST 11 swings for 1d+1 (B16), and cutting injury is half as much again, rounded down (B379).
    assert odds["their_damage"] == pytest.approx(odds["their_hit"] / 100 * sum(n * 3 // 2 for n in range(11, 17)) / 6)


def test_the_rosters_sheets_never_replace_a_player_characters(tmp_path):
    charopt.check(HERO).save(path := tmp_path / "party-1.gcs")
    before = path.read_bytes()
    with pytest.raises(charopt.RequestError, match="is an input"):
        charopt.npcs(THUG, 2, versus=path).save(tmp_path / "party.gcs")
    assert path.read_bytes() == before
