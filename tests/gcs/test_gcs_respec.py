"""The cheapest build with nothing worse."""

import itertools
import json

import gcs_files as g
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import charopt
from charopt_cli.main import main


@pytest.fixture
def respec(tmp_path):
    return lambda **parts: charopt.respec(g.write(tmp_path / "hero.gcs", g.sheet(**parts)))


def six_skills():
    """At 12 each. One more level of DX costs 20 and saves 24."""
    return [g.skill(name, 8) for name in "ABCDEF"]


def test_an_attribute_replaces_points_in_many_skills(respec):
    result = respec(skills=six_skills())
    summary = result.details["respec"]
    assert (result.status, summary["before"], summary["after"], summary["saved"]) == ("optimal", 48, 44, 4)
    (change,) = (each for each in summary["changes"] if each["name"] == "A")
    assert [(side["level"], side["cost"]) for side in (change["before"], change["after"])] == [
        (12, {"points": 8}),
        (12, {"points": 4}),
    ]


def test_a_sheet_that_cannot_be_cheaper_comes_back_unchanged(respec):
    result = respec(skills=six_skills()[:5])
    assert (result.status, result.details["respec"]["changes"]) == ("optimal", [])


def test_a_trained_skill_stays_trained(respec):
    result = respec(skills=[g.skill("A", 20), g.skill("B", 3, defaults=[g.default("A", -2)])])
    assert (g.points(result, "B"), result.trait("B").level) == (1, 13)


def test_a_default_is_turned_round_where_that_is_cheaper(respec):
    skills = [g.skill("A", 20, defaults=[g.default("B", -7)]), g.skill("B", 16, defaults=[g.default("A", -2)])]
    result = respec(skills=skills)
    assert (result.trait("B").default, result.spent) == ("A-2", {"points": 24})


def test_nothing_is_sold_to_pay_for_it(respec):
    """IQ with Will and Per sold back would cost 10 a level, and save 12."""
    assert respec(skills=[g.skill(name, 8, "iq/a") for name in "ABC"]).details["respec"]["saved"] == 0


@pytest.mark.parametrize("armed", [False, True])
def test_a_damage_bonus_from_relative_level_is_kept(respec, armed):
    brawling = g.skill("Brawling", 4, "dx/e", features=[g.damage_bonus("Brawling", 2)])
    fists = [g.trait("Fists", weapons=[g.weapon("Punch", g.default("Brawling"))])] * armed
    result = respec(skills=[*six_skills(), brawling], traits=fists)
    assert (g.levels(result, "DX", "Brawling"), result.details["respec"]["saved"]) == ([11, 13], 4)


def test_a_derived_value_that_hangs_on_relative_level_is_kept(respec):
    grip = {"id": "grip", "name": "Grip", "type": "integer_ref", "base": '$st + entity.skillLevel("A") - $dx'}
    result = respec(custom=[grip], skills=[*six_skills(), g.skill("G", 8)])
    assert (g.levels(result, "Grip", "A"), result.details["respec"]["saved"]) == ([12, 13], 4)


def test_a_skill_known_only_at_default_does_not_drop(respec):
    skills = [g.skill("A", 7), g.skill("B", 0, defaults=[g.default("A", -2)])]
    assert g.levels(respec(skills=skills), "A", "B") == [11, 9]


def test_an_overspent_sheet_with_an_unmet_prerequisite_is_still_respecced(respec):
    result = respec(skills=six_skills(), spells=[g.spell("Blaze", g.needs_trait("Magery"))], total_points=40)
    assert (result.status, result.spent, result.problems) == ("optimal", {"points": 45}, ())
    assert any("5 more than the 40" in note for note in result.notes)


def test_a_request_may_limit_the_respec_or_state_the_character(tmp_path):
    sheet = g.write(tmp_path / "hero.gcs", g.sheet(skills=six_skills()))
    assert charopt.respec({"sheet": sheet, "limits": {"DX": {"max": 10}}}).spent == {"points": 48}
    assert charopt.respec({"sheet": sheet, "limits": {"A": {"max": 11}}}).status == "infeasible"
    assert charopt.respec({"system": "gurps", "character": {"Bow": {"points": 7}}}).spent == {"points": 4}
    with pytest.raises(charopt.RequestError, match="no character"):
        charopt.respec({"system": "gurps"})


def test_the_command_shows_before_and_after(tmp_path):
    path = g.write(tmp_path / "hero.gcs", g.sheet(skills=six_skills()))
    assert "Saves 4 points" in CliRunner().invoke(main, ["respec", path]).stdout
    assert json.loads(CliRunner().invoke(main, ["respec", path, "--json"]).stdout)["respec"]["saved"] == 4


def price(above):
    """Of an Average skill, so many levels above its attribute (B170)."""
    return 0 if above < -1 else [1, 2][above + 1] if above < 1 else 4 * above


@settings(max_examples=25)
@given(
    st.lists(st.integers(1, 40), min_size=2, max_size=2), st.lists(st.integers(1, 16), max_size=6), st.integers(1, 4)
)
def test_no_attribute_and_direction_of_defaults_is_cheaper(tmp_path, paired, lone, distance):
    skills = [
        g.skill(own, spent, defaults=[g.default(other, -distance)])
        for own, other, spent in zip("AB", "BA", paired, strict=True)
    ]
    skills += [g.skill(f"S{index}", spent) for index, spent in enumerate(lone)]
    path = g.write(tmp_path / "hero.gcs", g.sheet(skills=skills))
    names = [row["name"] for row in skills]
    wanted = g.levels(charopt.check(path), *names)

    def cost(dx, source, other, lift):
        bought = max(price(source + lift - dx), 1) + max(
            price(other - dx) - price(max(source + lift, dx - 1) - distance - dx), 1
        )
        return 20 * (dx - 10) + bought + sum(max(price(level - dx), 1) for level in wanted[2:])

    ways = itertools.product(range(10, 21), itertools.permutations(wanted[:2]), range(6))
    result = charopt.respec(path)
    assert result.spent["points"] == min(cost(dx, *pair, lift) for dx, pair, lift in ways)
    assert all(after >= before for after, before in zip(g.levels(result, *names), wanted, strict=True))
