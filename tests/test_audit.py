"""Names and figures read straight from the books, tried through the public API."""

import pytest

import charopt


def check(character, *goals):
    return charopt.check({"system": "gurps", "character": character, "goals": dict.fromkeys(goals, 1)})


@pytest.mark.parametrize("name", ["Wrist Lock (Judo)", "Arm or Wrist Lock (Judo)"])
def test_a_wrist_lock_is_an_arm_lock(name):
    lock = check({"Judo": 14, name: 18}).trait(name)
    assert (lock.name, lock.cost) == ("Arm Lock (Judo)", {"points": 4})


@pytest.mark.parametrize(
    ("trait", "price", "skill", "level"),
    [
        ("Hyperspectral Vision", 25, "Tracking", 13),
        ("Distinctive Features", -1, "Shadowing", 9),
        ("Gullibility", -10, "Merchant", 7),
        ("Hunchback", -10, "Shadowing", 7),
        ("Crippling Shyness", -20, "Teaching", 6),
        ("Truthfulness", -5, "Fast-Talk", 5),
    ],
)
def test_a_trait_moves_an_average_skill_bought_at_its_attribute(trait, price, skill, level):
    result = check({trait: True, skill: {"points": 2}})
    assert (result.trait(trait).cost, result.trait(skill).level) == ({"points": price}, level)
