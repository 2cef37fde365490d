"""The keys of a d00Lite catalog's entries, and of a request's `[campaign]`, `[opponent]`, `[weapon]` and goals."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from charopt.formats import bounds
from charopt.formats.catalog import Entry, FormulaText
from charopt.formats.request_schema import Modifier, Name, NameList
from charopt.formats.tables import Table, Whole, Word
from charopt.systems.d00lite.dice import parse_dice

ATTACKS = ("melee", "unarmed", "ranged", "spell")


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _rollable(text: str) -> str:
    if text:
        parse_dice(text)
    return text


def _as_step(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


Count = Annotated[Whole, Field(ge=0, le=bounds.LEVEL)]
Positive = Annotated[Whole, Field(ge=1, le=bounds.LEVEL)]
Few = Annotated[Whole, Field(ge=1, le=10)]
DiceText = Annotated[str, BeforeValidator(_as_text), AfterValidator(_rollable)]
Bonuses = dict[str, Modifier]
AttackKind = Annotated[Literal["melee", "unarmed", "ranged", "spell"], Word]
Counted = Annotated[Literal["success", "critical success", "no critical failure"], Word]
CriticalHits = Annotated[Literal["no effect", "double damage", "ignore armor"], Word]
Setting = Annotated[Literal["barebones", "covert ops"], Word]


class Creation(Entry):
    scores: tuple[Positive, ...]
    primary: Count
    secondary: Count
    free_levels: Count


class AbilityPrice(Entry):
    from_score: dict[Count, Count] = Field(min_length=1)
    """The DP for one point, by the lowest new score that costs so much."""


class SkillPrice(Entry):
    levels: tuple[Count, ...] = Field(min_length=1)
    """The DP for level 1, for level 2, and so on. The last one repeats."""


class TechniquePrice(Entry):
    dp: Count


class SkillRules(Entry):
    cap: Annotated[Whole, Field(ge=1, le=50)]
    per_level: Count


class ActionRules(Entry):
    extra_action: Modifier
    tactic_bonus: Modifier
    techniques_per_roll: Few
    critical_hits: CriticalHits


class StandInWeapon(Entry):
    damage: Annotated[DiceText, Field(min_length=1)]


class Ability(Entry):
    pass


class Race(Entry):
    bonuses: Bonuses = Field({})
    """By trait, or by the tag of a roll."""
    unconfirmed_bonuses: dict[str, str] = Field({})


class Score(Table):
    ability: Name
    attacks: tuple[AttackKind, ...] = ()


class Skill(Entry):
    ability: Name = ""
    attacks: tuple[AttackKind, ...] = ()
    scores: dict[str, Score] = Field({})
    """In place of `ability` and `attacks`, where one level feeds several scores."""
    needs_training: bool = False
    game: Setting | None = None
    primary_bonuses: Bonuses = Field({})
    """For each level, while the skill is primary."""


class Derived(Entry):
    formula: FormulaText = ""
    best_level_in: tuple[AttackKind, ...] = ()
    """In place of a formula: the highest level among the skills that make these attacks."""
    halves: bool = False
    standing: bool = True


class Action(Entry):
    """A declared action, and all that a technique shares with one."""

    rolls: NameList = ()
    """Traits and tags, of which the best is rolled."""
    tags: NameList = ()
    """What kind of roll it is. Without any, the kind that it rolls."""
    ability: Name = ""
    """Replaces the skill's own."""
    level: FormulaText = ""
    """For an action that gives a number and has no roll."""
    bonus: Modifier = 0
    repeat_bonus: Modifier = 0
    floor: Count | None = None
    """The action's own penalties take the score no lower."""
    counts: Counted = "success"
    safe_doubles: bool = False
    points_per_turn: Positive | None = None
    extra_damage: DiceText = ""
    hourly_damage: DiceText = ""
    half_damage: bool = False
    maximum_damage: bool = False
    armor: Annotated[Literal["full", "half", "ignored"], Word] = "full"
    kills: bool = False
    strength_per_foot: Count = 0
    strength_extra: Count = 0
    feint: bool = False
    free: bool = False
    frees_next: bool = False
    next_bonus: Modifier = 0
    extra_action: Modifier | None = None
    """Replaces the penalty for each further attack."""
    percent: FormulaText = ""
    """The chance, with no roll against a score, that `extra_action` applies."""
    resisted_at: FormulaText = ""
    """It works only if the opponent fails a resistance check at this modifier."""
    figures: dict[str, Modifier] = Field({})
    """Numbers that no measure uses, such as spaces moved. The catalog shows them."""


class Technique(Action):
    cost: Count | None = None
    most: FormulaText = ""
    """How often it may be bought, if more than once."""
    bonuses: Bonuses = Field({})
    automatic: bool = True
    """Any roll that it helps uses it, without the goal's naming it."""
    once_per_turn: bool = False

    @property
    def helps(self) -> bool:
        """It can improve a roll that does not name it."""
        damage = self.extra_damage or self.hourly_damage or self.maximum_damage or self.kills or self.armor != "full"
        return self.automatic and bool(self.bonus > 0 or damage or self.feint or self.safe_doubles)


class Campaign(Table):
    creation: Annotated[Literal["fixed", "none"], Word] = "fixed"
    scores: tuple[Positive, ...] | None = None
    any_race: bool = False
    game: Setting | None = None
    armor: Count = 0
    weapons_in_hand: Count = 1
    techniques_per_roll: Few | None = None
    critical_hits: CriticalHits | None = None


class Opponent(Table):
    defense: Modifier | None = None
    soak: Count = 0
    resistance: Modifier | None = None
    height: Annotated[float, Field(gt=0, le=bounds.LEVEL)] = 5
    body_points: Count | None = None


class Weapon(Table):
    damage: DiceText = ""
    melee: DiceText = ""
    unarmed: DiceText = ""
    ranged: DiceText = ""
    spell: DiceText = ""

    @property
    def kinds(self) -> list[str]:
        """The kinds of attack that the character is armed for."""
        given = [kind for kind in ATTACKS if getattr(self, kind)]
        return list(dict.fromkeys([*given, "melee", "ranged"])) if self.damage or not given else given


class RollOptions(Table):
    """The keys that a goal, a limit and a step of a tactic share."""

    using: Name = ""
    against: Name = ""
    counts: Counted | None = None
    repeats: Count = 0
    hours: Count = 0
    turns: Positive | None = None


class Step(RollOptions):
    name: Name
    modifier: Modifier = 0
    weapon: dict[str, Any] = Field({})


class GoalOptions(RollOptions):
    action: Few = 1
    attacks: Few = 1
    tactic: bool = False


class TacticOptions(Table):
    actions: tuple[Annotated[Step, BeforeValidator(_as_step)], ...] = Field(min_length=2, max_length=12)
    order: Annotated[Literal["given", "any"], Word] = "given"
