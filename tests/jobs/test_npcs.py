import itertools
import json
import os
import subprocess
import sys
from collections import Counter

import pytest
from click.testing import CliRunner

import charopt
from charopt_cli.main import main

LINE = ("ST", "DX", "IQ", "HT")
SENTRY = {
    "system": "gurps",
    "name": "Sentry",
    "budget": 34,
    "limits": {
        "ST": {"min": 10, "max": 12},
        "DX": {"min": 10, "max": 11},
        "IQ": {"min": 10, "max": 11},
        "HT": {"min": 10, "max": 11},
        "Spear": {"min": 12, "max": 13},
    },
    "npcs": {"distinct": list(LINE)},
}
SCOUT = {"system": "gurps", "budget": 60, "goals": {"Bow": 3, "Tracking": 2, "Stealth": 1, "Hiking": 1}}


def levels(npc, names=LINE):
    return tuple(npc.trait(name).level for name in names)


def sentry_prices():
    """B14 and B170: ST and HT cost 10, DX and IQ 20, and an Average skill 8 at DX+2 or 4 at DX+1."""
    lines = itertools.product((10, 11, 12), (10, 11), (10, 11), (10, 11))
    return {
        (st, dx, iq, ht): 10 * (st + ht - 20) + 20 * (dx + iq - 20) + (8 if dx == 10 else 4) for st, dx, iq, ht in lines
    }


@pytest.mark.parametrize("budget", [8, 27, 34, 48])
def test_a_roster_holds_every_line_that_the_budget_allows_each_at_its_least_price(budget):
    roster = charopt.npcs(SENTRY | {"budget": budget}, 24)
    affordable = {line: price for line, price in sentry_prices().items() if price <= budget}
    assert {levels(npc): npc.spent["points"] for npc in roster.builds} == affordable
    assert len(roster.builds) == len(affordable)
    assert roster.details["short"] and not roster.details["out_of_time"]


def test_a_short_roster_names_the_least_budget_that_fills_it():
    prices = sorted(sentry_prices().values())
    have = sum(price <= 34 for price in prices)
    short, *cures = charopt.npcs(SENTRY, have + 2).problems
    assert f"Only {have} of the {have + 2}" in short.message
    assert f"from 34 to {prices[have + 1]} points. That gives all {have + 2}." in cures[0].message


def test_the_city_guards_are_six_at_65_points_and_five_at_61(shared, tmp_path):
    text = (shared / "cases" / "guards.toml").read_text()
    for budget, count, status in ((65, 6, 0), (61, 5, 1)):
        (path := tmp_path / "guards.toml").write_text(text.replace("budget = 65", f"budget = {budget}"))
        run = CliRunner().invoke(main, ["npcs", str(path), "--count", "6", "--json"])
        assert (run.exit_code, len(json.loads(run.stdout)["builds"])) == (status, count)


def test_the_lines_within_the_margin_are_those_that_one_solve_each_finds():
    ranges = {"ST": (10, 11), "DX": (10, 12), "IQ": (10, 12), "HT": (10, 11)}
    request = SCOUT | {"limits": {name: {"min": low, "max": high} for name, (low, high) in ranges.items()}}
    scores = {}
    for line in itertools.product(*(range(low, high + 1) for low, high in ranges.values())):
        if sum(price * (level - 10) for price, level in zip((10, 20, 20, 10), line, strict=True)) <= 60:
            pinned = {name: {"min": level, "max": level} for name, level in zip(LINE, line, strict=True)}
            scores[line] = charopt.optimize(SCOUT | {"limits": pinned}).score
    floor = 0.92 * max(scores.values())
    good = {line for line, score in scores.items() if score >= floor}
    assert 2 < len(good) < len(scores)

    roster = charopt.npcs(request | {"npcs": {"within": 8, "distinct": LINE}}, len(good) + 1)
    assert sorted(map(levels, roster.builds)) == sorted(good)
    assert "npcs.within" in [problem.entry for problem in roster.problems]

    spread = charopt.npcs(request | {"npcs": {"within": 8}}, len(good) + 10).builds
    assert set(map(levels, spread)) == good
    assert len({tuple((trait.name, trait.level) for trait in npc.traits) for npc in spread}) == len(good) + 10
    assert min(npc.score for npc in spread) >= floor


def test_only_a_proved_best_npc_is_called_optimal():
    best = charopt.optimize(SCOUT)
    for npc in charopt.npcs(SCOUT, 12).builds:
        assert npc.status == ("optimal" if (npc.score, npc.spent) == (best.score, best.spent) else "feasible")
        assert npc.bound == best.score


def test_the_seed_alone_decides_the_roster(root):
    def roster(seed, hashing):
        command = [sys.executable, "-m", "charopt_cli", "npcs", root / "examples/npcs/gurps-bandits.toml", "--json"]
        run = subprocess.run(
            [*command, "--seed", seed], capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": hashing}
        )
        return json.loads(run.stdout)["builds"]

    assert roster("1", "1") == roster("1", "2")
    first, second = ({levels(npc) for npc in charopt.npcs(SCOUT, 5, seed=seed).builds} for seed in (1, 2))
    assert first != second


def test_an_impossible_request_gives_no_npc_and_its_fix():
    roster = charopt.npcs(SENTRY | {"budget": 7}, 2)
    assert not roster.builds
    assert any("from 7 to 8 points" in problem.message for problem in roster.problems)


def test_running_out_of_time_is_not_called_a_proof():
    roster = charopt.npcs(SENTRY, 3, time_limit=1e-9)
    assert roster.details["out_of_time"]
    assert "More may exist" in roster.problems[0].message


def test_pools_are_dealt_evenly_and_only_the_pick_is_bought():
    weapons, quirks = ["Axe/Mace", "Bow", "Whip"], ["Hums", "Limps", "Spits", "Winks"]
    pools = {
        "Weapon": {"options": weapons, "limit": {"min": 12, "max": 13}, "goal": 2},
        "Quirk": {"options": quirks, "pick": 2, "cost": -1},
    }
    roster = charopt.npcs(SCOUT | {"goals": {"Stealth": 1}, "npcs": {"pools": pools}}, 6)
    taken = Counter()
    for npc in roster.builds:
        picks = npc.details["npc"]["picks"]
        (weapon,) = picks["Weapon"]
        assert [name for name in weapons if npc.trait(name).cost] == [weapon]
        assert npc.trait(weapon).level in (12, 13)
        assert {t.name: t.cost for t in npc.traits if t.name in quirks} == {q: {"points": -1} for q in picks["Quirk"]}
        assert sum(trait.cost.get("points", 0) for trait in npc.traits) == npc.spent["points"] <= 60
        taken.update([weapon, *picks["Quirk"]])
    assert taken == dict.fromkeys(weapons, 2) | dict.fromkeys(quirks, 3)


def test_a_quirk_alone_makes_no_new_npc_unless_distinct_names_its_pool():
    pools = {"Quirk": {"options": ["Hums", "Limps", "Spits"], "cost": 0}}
    assert len(charopt.npcs(SENTRY | {"budget": 8, "npcs": {"pools": pools}}, 4).builds) == 1
    assert (
        len(charopt.npcs(SENTRY | {"budget": 8, "npcs": {"pools": pools, "distinct": ["ST", "quirk"]}}, 4).builds) == 3
    )


def test_an_option_that_no_npc_can_afford_is_named():
    pools = {"Edge": {"options": ["Fit", "Combat Reflexes"]}}
    roster = charopt.npcs(SENTRY | {"budget": 22, "npcs": {"pools": pools}}, 2)
    assert [npc.details["npc"]["picks"] for npc in roster.builds] == [{"Edge": ["Fit"]}] * 2
    assert "No NPC picks Combat Reflexes" in roster.details["roles"][0]["notes"][0]


def test_each_role_has_its_own_count_budget_and_limits():
    roles = {"Guard": {"count": 3}, "Captain": {"budget": 70, "limits": {"spear": 15}, "goals": {"Tactics": 1}}}
    *guards, captain = charopt.npcs(SENTRY | {"npcs": {"distinct": LINE, "roles": roles}}).builds
    assert [npc.name for npc in (*guards, captain)] == ["Guard 1", "Guard 2", "Guard 3", "Captain"]
    assert all(npc.spent["points"] <= 34 and npc.trait("Spear").level <= 13 for npc in guards)
    assert captain.trait("Spear").level >= 15 and captain.trait("Tactics").cost
    assert len(set(map(levels, (*guards, captain)))) == 4


@pytest.mark.parametrize("seed", range(3))
def test_a_role_with_one_possible_line_is_not_crowded_out(seed):
    roles = {"Guard": {"count": 6}, "Recruit": {"budget": 8}}
    roster = charopt.npcs(SENTRY | {"npcs": {"distinct": LINE, "roles": roles}}, seed=seed)
    assert len(set(map(levels, roster.builds))) == 7


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"withn": 5}, 'npcs.withn is not a known key. Did you mean "within"?'),
        ({"within": 120}, "npcs.within should be less than or equal to 100"),
        ({"distinct": ["Speer"]}, "npcs.distinct has 'Speer', which is not"),
        ({"distinct": ["Bow"]}, "the request does not name"),
        ({"pools": {"Weapon": {"options": ["Bwo"]}}}, "npcs.pools.Weapon.options.Bwo is not"),
        ({"pools": {"Weapon": {"options": ["Bow"], "pick": 2}}}, "pick is 2, but there are only 1"),
        ({"pools": {"Weapon": {"options": ["Bow"], "limit": {"min": 9, "max": 8}}}}, "has a min above its max"),
        ({"pools": {"Weapon": {"options": []}}}, "should be a list of one or more names"),
        ({"pools": {"Quirk": {"options": ["Hums"], "cost": 0, "limit": 12}}}, "has both limit and cost"),
        ({"roles": {"Guard": {"count": 2}}}, "add up to 2 NPCs, not the 3 asked for"),
        ({"roles": {"Guard": {"count": 3, "goals": {"Speer": 1}}}}, 'role "Guard": goals.Speer is not'),
        ({"roles": {"Guard": {"count": 3, "budgt": 9}}}, 'role "Guard": budgt is not a known key'),
        ({"versus": {"hit": {"max": 50}}}, "Pass its files with --versus"),
    ],
)
def test_a_mistake_names_its_entry(table, words):
    with pytest.raises(charopt.RequestError) as raised:
        charopt.npcs(SENTRY | {"npcs": table}, 3)
    assert words in str(raised.value)


@pytest.mark.parametrize("system", ["gurps", "shadowrun5", "wod20", "bond007", "d00lite"])
def test_every_archetype_gives_its_whole_roster(root, system):
    paths = sorted((root / "examples" / "npcs").glob(f"{system}-*.toml"))
    assert paths
    for path in paths:
        roster = charopt.npcs(path)
        assert not roster.problems
        assert not any(npc.problems for npc in roster.builds)
        assert not any(role["notes"] for role in roster.details["roles"]), path.name
        lines = {tuple(t.level for t in npc.traits if t.kind == "attribute") for npc in roster.builds}
        assert len(lines) == len(roster.builds) >= 4


def test_a_template_alone_gives_npcs_of_its_own_price_with_different_choices(shared):
    roster = charopt.npcs(shared / "gcs/templates/Dungeon Fantasy RPG/Classes/Thief.gct", 3)
    assert [npc.spent for npc in roster.builds] == [{"points": 250}] * 3
    assert len({frozenset(t.name for t in npc.traits if t.kind == "disadvantage") for npc in roster.builds}) > 1
