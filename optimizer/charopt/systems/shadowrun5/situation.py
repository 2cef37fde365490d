"""What a goal says about its roll: the options, the weapon and the opponent."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AliasChoices, Field, model_validator

from charopt.errors import Mistake, Mistakes, RequestError
from charopt.formats.request import Roll, unknown_option
from charopt.formats.tables import Table, key_of, validate
from charopt.systems.shadowrun5 import entries as e
from charopt.systems.shadowrun5.rulebook import Rulebook


class Options(Table):
    threshold: e.Several | None = None
    against: e.Dice | None = None
    limit: e.Dice | None = None
    skill: str = ""
    specialization: str = ""
    style: str = ""
    attacks: e.Several | None = None
    push_the_limit: bool = False


class Opponent(Table):
    defense: e.Dice | None = None
    soak: e.Dice | None = None
    body: e.Dice | None = None
    armor: e.Dice | None = None
    reach: e.Bonus = 0
    attack: e.Dice | None = None
    accuracy: e.Dice | None = None
    reflexes: e.Dice | None = None
    dodge: e.Dice | None = None
    social: e.Dice | None = None

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.soak is not None and self.body is not None:
            raise ValueError("gives both soak and body. Soak is Body plus armor: keep one")
        if self.soak is not None and (self.armor or 0) > self.soak:
            raise ValueError("has more armor than soak. Soak is Body plus armor: raise it, or give body instead")
        return self

    def dice(self, pool: str) -> int | None:
        """The dice that it rolls, or None if it does not. Defense stands in for the other combat pools."""
        own: int | None = getattr(self, pool)
        return self.defense if own is None and pool != "social" else own

    def soak_against(self, ap: int) -> int:
        """AP takes only armor away, and all of `soak` counts as armor unless `armor` says how much is."""
        total = (self.body or 0) + (self.armor or 0) if self.soak is None else self.soak
        armor = (self.soak or 0) if self.armor is None else self.armor
        return total - armor + max(armor + ap, 0) if armor else total


class WeaponKeys(Table):
    name: str = ""
    skill: str = ""
    specialization: str = ""
    accuracy: Annotated[e.NumberOrFormula, Field(validation_alias=AliasChoices("accuracy", "limit"))] = ""
    damage: Annotated[e.NumberOrFormula, Field(validation_alias=AliasChoices("damage", "dv"))] = ""
    ap: e.Bonus = 0
    ammo_ap: e.Bonus = 0
    reach: e.Bonus = 0
    bullets: e.Several | None = None
    blasts: e.Rating = 0


@dataclass(frozen=True)
class Situation:
    options: Options
    opponent: Opponent
    weapon_name: str
    weapon_keys: dict[str, object]
    """What the request says itself, which lies over the catalog's weapon."""

    def weapon_skill(self, book: Rulebook) -> str:
        """The skill that the request's weapon is for, or "" if it serves any."""
        listed = book.weapons[self.weapon_name].skill if self.weapon_name else ""
        return str(self.weapon_keys.get("skill", listed))

    def weapon(self, skill: str, book: Rulebook) -> tuple[str, e.Weapon]:
        """The request's weapon if it suits the skill, else the skill's own, else one without numbers."""
        suits = self.weapon_skill(book) in ("", skill, book.find(skill).base)
        name = (suits and self.weapon_name) or book.skill(skill).weapon
        listed = book.weapons[name] if name else e.Weapon()
        return name, listed.model_copy(update=self.weapon_keys if suits else {})


def read_situation(roll: Roll, book: Rulebook, origin: str) -> Situation:
    """With every name in the one spelling."""
    for option in roll.options:
        if key_of(option) not in Options.model_fields:
            raise unknown_option(option, tuple(Options.model_fields))
    mistakes = Mistakes()
    opponent, keys, name = Opponent(), {}, ""
    with mistakes.at(f"{origin}: opponent"):
        opponent = validate(Opponent, roll.opponent, origin, "opponent")
    with mistakes.at(f"{origin}: weapon"):
        weapon = validate(WeaponKeys, roll.weapon, origin, "weapon")
        keys = weapon.model_dump(exclude_unset=True, exclude={"name"})
        name = weapon.name and book.weapon(weapon.name)
        if name and book.weapons[name].banned:
            raise Mistake(f"names {name}, which the house rules ban. Choose another.")
        if weapon.skill:
            keys["skill"] = book.named("skill", weapon.skill)
            if not book.skill(weapon.skill).attack:
                raise Mistake(f"names the skill {weapon.skill}, which is no combat skill. Name one such as Blades.")
        book.mentioned(weapon.accuracy)
        book.mentioned(weapon.damage)
    mistakes.raise_any()
    return Situation(_options(roll, book), opponent, name, keys)


def _options(roll: Roll, book: Rulebook) -> Options:
    try:
        options = validate(Options, roll.options)
    except RequestError as error:
        raise Mistake(f"has a wrong option: {' '.join(error.messages)}") from None
    spelled = {key: book.named(key, written) for key in ("skill", "style") if (written := getattr(options, key))}
    return options.model_copy(update=spelled)
