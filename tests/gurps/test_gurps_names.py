"""Names as players type them, and house rules."""

import pytest

import charopt


def check(character, **more):
    return charopt.check({"system": "gurps", "character": character, **more})


def complaint(character, **more):
    with pytest.raises(charopt.RequestError) as raised:
        check(character, **more)
    return str(raised.value)


@pytest.fixture
def house(tmp_path):
    def write(text):
        (path := tmp_path / "house.toml").write_text(text, encoding="utf-8")
        return [str(path)]

    return write


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("guns/TL8  (PISTOL)", "Guns (Pistol)"),
        ("Guns (SMG)", "Guns (Submachine Gun)"),
        ("Shield (Shield)", "Shield"),
        ("Buckler", "Shield (Buckler)"),
        ("Naturalist", "Naturalist (Earthlike)"),
        ("Geography (physical,ice dwarfs)", "Geography (Physical, Ice Dwarfs)"),
        ("Area Knowledge (Paris, France)", "Area Knowledge (Paris, France)"),
        ("artist (painting, Oils)", "Artist (Painting, Oils)"),
        ("Armory (Small Arms)", "Armoury (Small Arms)"),
        ("Talent (Outdoorsman)", "Outdoorsman"),
        ("Weapon Master (Rapier)", "Weapon Master (Rapier)"),
        ("enhanced parry (sabre)", "Enhanced Parry (Saber)"),
    ],
)
def test_a_spelling_has_one_name(typed, name):
    assert [trait.name for trait in check({typed: True}).traits if trait.cost] == [name]


@pytest.mark.parametrize(
    ("typed", "cure"),
    [
        ("Rapeir", 'Did you mean "Rapier"'),
        ("Guns", "needs a specialty"),
        ("Area Knowledge", "needs a specialty"),
        ("Guns (Pistl)", 'Did you mean "Pistol"'),
        ("Survival (Woodland)", 'Did you mean "Woodlands"'),
        ("Stealth (Urban)", "takes none"),
        ("Parry (Bow)", "gives no Parry"),
        ("Parry (Rapeir)", 'Did you mean "Rapier"'),
        ("Parry", "needs its skill"),
        ("Enhanced Parry (Cooking)", "is not a melee skill"),
    ],
)
def test_a_wrong_name_gets_its_cure(typed, cure):
    assert cure in complaint({typed: 12})


def test_two_spellings_of_an_open_specialty_are_one_skill():
    result = check({"History (Rome)": {"points": 4}}, goals={"history (ROME)": {"measure": "level"}})
    assert result.score == 10


def test_parry_alone_means_the_only_parrying_skill():
    assert check({"Staff": 14, "Bow": 16}, goals={"Parry": {"measure": "level"}}).score == 10


def test_campaign_mistakes_come_together_with_wrong_names():
    text = complaint({"Rapeir": 12}, campaign={"skil_cap": 18, "creation": "karma"})
    assert all(word in text for word in ("skill_cap", "campaign.creation", "Rapier"))


def test_a_range_must_name_what_has_one():
    text = complaint({}, campaign={"ranges": {"Strenght": 25, "Stealth": 14}})
    assert "campaign.ranges.Strenght" in text
    assert "campaign.ranges.Stealth has no range" in text


def test_a_house_rule_changes_a_price_and_a_cap(house):
    catalogs = house('[attributes.iq]\ncost = 15\nmax = 13\n[advantages."Combat Reflexes"]\ncost = 20')
    assert check({"IQ": 13, "Combat Reflexes": True}, catalogs=catalogs).spent == {"points": 65}
    assert check({"IQ": 14}, catalogs=catalogs).status == "illegal"


def test_a_ban_on_a_family_spares_a_specialty_that_lifts_it(house):
    catalogs = house('[skills]\nGuns = { banned = true }\n"Guns (Musket)" = { banned = false }')
    assert check({"Guns (Rifle)": 12}, catalogs=catalogs).status == "illegal"
    assert check({"Guns (Musket)": 12}, catalogs=catalogs).status == "legal"


def test_a_house_rule_changes_or_removes_one_default(house):
    catalogs = house("[skills.Shortsword.defaults]\nBroadsword = -1\n[skills.Rapier.defaults]\nBroadsword = false")
    result = check({"Broadsword": 15}, allow=["Shortsword", "Rapier"], catalogs=catalogs)
    assert (result.trait("Shortsword").level, result.trait("Rapier").level) == (14, 5)


def test_a_house_rule_adds_a_skill_and_a_talent(house):
    catalogs = house(
        """
        [skills.Chakram]
        difficulty = "dx/hard"
        defaults = { DX = -6 }
        requires = "Throwing >= 12"
        tags = ["melee"]
        parry = true

        [advantages."Born Fighter"]
        cost_per_level = 15
        max_level = 2
        bonuses = { "melee skills" = 1 }
        """
    )
    result = check({"Chakram": {"points": 4}, "Born Fighter": 2}, catalogs=catalogs)
    assert (result.trait("Chakram").level, result.trait("Parry (Chakram)").level) == (12, 9)
    assert (result.spent, result.status) == ({"points": 34}, "illegal")


def test_a_wildcard_skill_costs_triple(house):
    catalogs = house('[skills."Sword!"]\ndifficulty = "DX/W"')
    assert check({"Sword!": 11}, catalogs=catalogs).spent == {"points": 36}


def test_a_house_rule_keeps_a_prerequisite_on_a_family(house):
    catalogs = house('[skills.Lance]\ndifficulty = "DX/E"')
    assert check({"Lance": {"points": 1}, "Riding (Camel)": True}, catalogs=catalogs).status == "legal"


def test_a_house_rule_sets_the_campaign_of_a_group(house):
    catalogs = house("[settings.campaign]\nskill_cap = 14")
    assert check({"Bow": 15}, catalogs=catalogs).status == "illegal"
    assert check({"Bow": 15}, catalogs=catalogs, campaign={"skill_cap": 16}).status == "legal"


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("[skills.Rapeir]\nbanned = true", 'Did you mean "Rapier"'),
        ('[skills.Chakram]\ndifficulty = "DX"', 'such as "DX/A"'),
        ('[skills.Chakram]\ndifficulty = "DZ/A"', "is not an attribute"),
        ("[skills.Knife.defaults]\nShortswrod = -2", 'Did you mean "Shortsword"'),
        ("[advantages.Lucky]\ncost = 5\nbonuses = { Gamblng = 1 }", 'Did you mean "Gambling"'),
        ("[skills.Voice]\nbanned = true", "Move it to [advantages]"),
        ('[attributes.Will]\nbase = "IQQ"', "attributes.Will.base"),
    ],
)
def test_a_wrong_house_rule_is_told_even_if_unused(house, text, cure):
    message = complaint({}, catalogs=house(text))
    assert "house.toml" in message
    assert cure in message
