"""The user's game as `charopt catalog` shows it."""

from collections.abc import Iterator

from charopt.systems.custom.entries import Bought
from charopt.systems.custom.rulebook import Rulebook
from charopt.systems.custom.sheet import KINDS
from charopt.systems.game import Listing
from charopt.systems.listings import as_text, filled, stated_keys


def listings(book: Rulebook) -> Iterator[Listing]:
    for name, entry in book.traits.items():
        details = {}
        if isinstance(entry, Bought):
            details["cost"] = as_text(book.steps(entry).prices)
            details["bonuses"] = ", ".join(f"{word} {amount:+}" for word, amount in entry.bonuses.items())
        details |= stated_keys(entry, ["aliases", *details])
        yield Listing(name, KINDS[book.sections[name]], filled(details), entry.facts)
