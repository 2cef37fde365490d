import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import charopt
from charopt.report.markdown import escape

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def block(tmp_path):
    def written(system, character, **request):
        charopt.check({"system": system, "character": character, **request}).save(tmp_path / "block.md")
        return (tmp_path / "block.md").read_text(encoding="utf-8")

    return written


def test_gurps_is_set_as_in_the_books(block):
    text = block("gurps", {"ST": 11, "DX": 13, "Broadsword": 15, "Feint (Broadsword)": 17, "Skinny": True})
    assert "ST 11 [10]; DX 13 [60]; IQ 10 [0]; HT 10 [0]." in text
    assert "Damage 1d-1/1d+1; HP 11 [0]" in text  # B16
    assert "Basic Speed 5.75 [0]; Basic Move 5 [0]; Dodge 8; Parry 10 (Broadsword)." in text
    assert "**Disadvantages:** Skinny [-5]." in text
    assert "**Skills:** Broadsword (A) DX+2 [8]-15." in text
    assert "**Techniques:** Feint (Broadsword) (H) Broadsword+2 [3]-17." in text


def test_shadowrun_has_its_attribute_table_with_augmented_ratings(block):
    campaign = {"creation": "none", "augmentations": {"Agility": 2}}
    text = block("shadowrun5", {"Body": 3, "Agility": 4, "Blades": 5, "Blades (Swords)": True}, campaign=campaign)
    assert "| B | A | R | S | W | L | I | C | EDG | ESS |" in text
    assert "| 3 | 4 (6) | 1 |" in text
    assert "Blades 5 (Swords +2)" in text


def test_world_of_darkness_has_dots_by_category(block):
    text = block("wod20", {"Strength": 3, "Brawl": 2, "Willpower": 6}, campaign={"creation": "none"})
    assert "**Physical:** Strength ●●●○○, Dexterity ●○○○○" in text
    assert "**Talents:** Brawl ●●○○○" in text
    assert "**Willpower:** ●●●●●●○○○○" in text


def test_james_bond_skills_have_level_and_primary_chance(block):
    assert "Fire Combat (5/15)" in block("bond007", {"DEX": 12, "PER": 8, "Fire Combat": 5})


def test_d00lite_scores_are_percentages(block):
    character = {"STR": 60, "Warrior": {"level": 1, "role": "primary"}, "Warrior (Melee)": True}
    assert "Warrior (Melee) 60%" in block("d00lite", character, campaign={"creation": "none"})  # 30 + 10 + 20


def test_a_stat_block_says_that_it_is_illegal(block):
    assert "**Not legal: 20 points spent" in block("gurps", {"DX": 11}, budget=10)


def test_users_names_bring_no_markup(block):
    name = "[1](http://example.com) <b>*x*</b>\n# y | _z_"
    html = READER.render(block("gurps", {name: {"cost": -5}}, name=name))
    assert html.count("[1](http://example.com) &lt;b&gt;*x*&lt;/b&gt; # y | _z_") == 2


@given(st.text("\\`*_[]()<>|~&#!-+=:./;1a \n", min_size=1).filter(str.strip))
@example("[1]: a")
@example("1. a")
@example("---")
@example("![1][1]")
def test_escaped_text_reads_back_as_it_was(text):
    opening, inline, _ = READER.parse(escape(text))
    assert opening.type == "paragraph_open"
    assert [(each.type, each.content) for each in inline.children] == [("text", " ".join(text.split()))]
