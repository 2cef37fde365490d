import re
from html.parser import HTMLParser

import pytest

import charopt

HOSTILE = '<script>alert("x")</script> & <img src=//example.com/a>'
FENCER = {
    "system": "gurps",
    "name": "Fencer",
    "budget": 40,
    "limits": {"DX": {"min": 11, "max": 11}},
    "goals": {"Rapier": 3, "Dodge": 1},
}


class Page(HTMLParser):
    """A saved page as (tag, attributes) pairs and as the text that a reader sees."""

    def __init__(self, result, folder):
        super().__init__()
        self.elements, self.words, self.open = [], [], []
        result.save(folder / "page.html")
        self.source = (folder / "page.html").read_text(encoding="utf-8")
        self.feed(self.source)
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag != "meta":
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if "style" not in self.open:
            self.words.append(data)

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]

    def assert_self_contained(self):
        assert not self.open
        assert not {"script", "link", "img", "iframe", "object", "a"} & {tag for tag, _ in self.elements}
        assert not [key for _, each in self.elements for key in each if key in ("src", "href") or key.startswith("on")]
        assert not re.search(r"url\((?!#)|@import", self.source)


@pytest.mark.parametrize("system", ["gurps", "shadowrun5", "wod20", "bond007", "d00lite", "custom"])
def test_every_game_gets_a_self_contained_page_with_all_that_was_paid_for(system, tmp_path):
    charopt.init(system, tmp_path / "starter.toml")
    result = charopt.optimize(tmp_path / "starter.toml")
    page = Page(result, tmp_path)
    page.assert_self_contained()
    assert any(trait.cost for trait in result.traits)
    assert [each.name for each in (*result.traits, *result.goals) if each.name not in page.text] == []
    result.save(tmp_path / "block.md")
    block = (tmp_path / "block.md").read_text(encoding="utf-8").partition("## About")[0]
    skills = [trait.name for trait in result.traits if trait.cost and trait.kind in ("skill", "ability")]
    assert skills
    assert [name for name in skills if name not in block] == []


def test_users_text_stays_text(tmp_path):
    request = FENCER | {"name": HOSTILE, "character": {f"{HOSTILE}\x1b": {"cost": -5}}}
    page = Page(charopt.optimize(request), tmp_path)
    page.assert_self_contained()
    assert HOSTILE in page.text
    assert "\x1b" not in page.source


def test_a_goal_bar_is_as_long_as_its_chance(tmp_path):
    request = {"system": "gurps", "character": {"Stealth": 10, "Climbing": 12}, "goals": {"Stealth": 1, "Climbing": 1}}
    widths = [rect["width"] for rect in Page(charopt.check(request), tmp_path).all("rect")]
    assert widths[:2] == ["50.0%", "74.07%"]  # 108 and 160 of the 216 throws of 3d6


def test_an_impossible_request_gets_a_page_with_its_fixes(tmp_path):
    page = Page(charopt.optimize({"system": "gurps", "budget": 19, "limits": {"DX": 11}}), tmp_path)
    page.assert_self_contained()
    assert "Impossible" in page.text
    assert "from 19 to 20" in page.text


def test_an_illegal_character_is_shown_with_what_is_wrong(tmp_path):
    page = Page(charopt.check({"system": "gurps", "budget": 10, "character": {"DX": 11}}), tmp_path)
    assert "Not legal" in page.text
    assert "10 more than the 10" in page.text


def test_an_explanation_is_on_the_page(tmp_path):
    assert "Where each level comes from" in Page(charopt.optimize(FENCER, explain=True), tmp_path).text


def test_an_advance_opens_with_its_shopping_list(tmp_path):
    page = Page(charopt.advance({"system": "gurps", "goals": {"Rapier": 1}}, [4]), tmp_path)
    assert page.text.index("What to buy, in order") < page.text.index("Sheet")


def test_a_sweep_has_a_rising_mark_for_each_budget_with_a_build(tmp_path):
    page = Page(charopt.sweep(FENCER, 10, 40, 10), tmp_path)  # DX 11 costs 20
    page.assert_self_contained()
    marks = sorted((float(each["cx"][:-1]), float(each["cy"][:-1])) for each in page.all("circle"))
    assert [x for x, _ in marks] == [33.33, 66.67, 100]
    assert marks[0][1] > marks[1][1] > marks[2][1]


@pytest.mark.parametrize("budgets", [(1, 5), (20, 20)])
def test_a_sweep_with_no_build_or_one_budget_still_gets_a_page(budgets, tmp_path):
    page = Page(charopt.sweep(FENCER, *budgets), tmp_path)
    assert len(page.all("circle")) == (budgets[0] == 20)


@pytest.mark.parametrize("count", [1, 2])
def test_each_alternative_has_a_stat_card(count, tmp_path):
    page = Page(charopt.alternatives(FENCER, count), tmp_path)
    page.assert_self_contained()
    assert len(page.all("article")) == count


def test_each_npc_has_a_stat_card_and_a_short_roster_says_so(tmp_path):
    limits = {"ST": {"min": 10, "max": 11}} | {name: {"min": 10, "max": 10} for name in ("DX", "IQ", "HT")}
    request = {"system": "gurps", "name": "Guard", "budget": 10, "limits": limits, "npcs": {"distinct": ["ST"]}}
    roster = charopt.npcs(request, 3)
    page = Page(roster, tmp_path)
    assert len(page.all("article")) == 2
    assert page.text.index(roster.problems[0].message) < page.text.index("Guard 1")
    roster.save(tmp_path / "roster.md")
    assert re.findall(r"^## Guard (\d)", (tmp_path / "roster.md").read_text(encoding="utf-8"), re.M) == ["1", "2"]


def test_an_empty_roster_gets_a_page(tmp_path):
    roster = charopt.npcs({"system": "gurps", "budget": 10, "limits": {"DX": 11}}, 2)
    assert roster.problems[0].message in Page(roster, tmp_path).text
