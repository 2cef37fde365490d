"""The keys of a Shadowrun request's `[campaign]`."""

from typing import Annotated, Literal

from pydantic import Field

from charopt.errors import Mistake, Mistakes
from charopt.formats.request import Request
from charopt.formats.tables import Table, Word, validate
from charopt.systems.shadowrun5.entries import Dice, Rating
from charopt.systems.shadowrun5.rulebook import COLUMNS, Rulebook


class Pins(Table):
    metatype: str | None = None
    attributes: str | None = None
    magic: str | None = None
    skills: str | None = None
    resources: str | None = None


class Campaign(Table):
    creation: Annotated[Literal["priority", "sum-to-ten", "karma", "none"], Word] = "priority"
    priorities: Pins = Field(default_factory=Pins)
    level: Annotated[Literal["street", "standard", "prime"], Word] = "standard"
    skill_cap: Rating | None = None
    augmentations: dict[str, Rating] = Field(default_factory=dict)
    armor: Dice = 0

    @property
    def has_pools(self) -> bool:
        return self.creation in ("priority", "sum-to-ten")

    @property
    def in_play(self) -> bool:
        return self.creation == "none"


def read_campaign(request: Request, book: Rulebook) -> Campaign:
    """The campaign with its letters and attributes in the one spelling."""
    campaign = validate(Campaign, request.campaign, request.origin, "campaign")
    mistakes, pins, augmentations = Mistakes(), {}, {}
    for column in COLUMNS:
        if (written := getattr(campaign.priorities, column)) is not None:
            with mistakes.at(request.place("campaign", "priorities", column)):
                pins[column] = book.letter(written)
    for key in ("priorities", "level"):
        if key in campaign.model_fields_set and not campaign.has_pools:
            text = f'means nothing under creation = "{campaign.creation}". Remove it, or use "priority".'
            mistakes.add(request.place("campaign", key), text)
    for written, bonus in campaign.augmentations.items():
        with mistakes.at(request.place("campaign", "augmentations", written)):
            name = book.named("attribute", written)
            if book.attributes[name].special:
                raise Mistake("is a special attribute, which cannot be augmented. Remove it.")
            if bonus > book.caps.augmentation:
                raise Mistake(f"is above {book.caps.augmentation}, the most that augmentations add. Lower it.")
            augmentations[name] = bonus
    mistakes.raise_any()
    return campaign.model_copy(update={"priorities": Pins(**pins), "augmentations": augmentations})
