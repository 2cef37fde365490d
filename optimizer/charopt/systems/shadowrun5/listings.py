"""The catalog as `charopt catalog` shows it."""

from collections.abc import Iterator, Mapping

from charopt.formats.catalog import Entry
from charopt.systems.game import Listing
from charopt.systems.shadowrun5.rulebook import Rulebook, Thing
from charopt.systems.shadowrun5.sheet import own_price

_FACTS = {"source", "unconfirmed", "banned", "cost"}


def listings(book: Rulebook) -> Iterator[Listing]:
    for thing in book.things.values():
        details = _price(thing, book) | _keys(thing.entry)
        if thing.kind in ("technique", "derived") and thing.name in book.actions:
            details |= _keys(book.actions[thing.name])
        if thing.kind == "technique":
            details["styles"] = ", ".join(book.teachers(thing.name))
        elif thing.kind == "group":
            details["skills"] = ", ".join(book.members(thing.name))
        yield Listing(thing.name, thing.kind, details, thing.entry.facts)
    for name, weapon in book.weapons.items():
        yield Listing(name, "weapon", _keys(weapon), weapon.facts)


def _price(thing: Thing, book: Rulebook) -> dict[str, str]:
    own = getattr(thing.entry, "cost", None)
    kind = "knowledge" if getattr(thing.entry, "knowledge", False) else thing.kind.replace(" ", "_")
    if own is None and not hasattr(book.prices, kind):
        return {}
    rated = thing.kind in ("attribute", "skill", "group")
    return {"karma": f"{own_price(own, getattr(book.prices, kind, 0))}{' x new rating' * rated}"}


def _keys(entry: Entry) -> dict[str, str]:
    written = entry.model_dump(exclude_defaults=True, exclude=_FACTS)
    return {key.replace("_", " "): _text(value) for key, value in written.items()}


def _text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case Mapping():
            return ", ".join(f"{key} {_text(part)}" for key, part in value.items())
        case tuple():
            return ", ".join(value)
        case _:
            return str(value) or "none"
