"""What a column's name suggests that it holds."""

import enum
import re
from functools import cache
from itertools import product
from typing import NamedTuple

from reputation.events.fields import TEXT, Column
from reputation.events.types import FIELDS

ROLES = {name: field.column for name, field in FIELDS.items()} | {
    "rank": Column("<f8", "ranking position | place order preference"),
    "left": Column(TEXT, ""),
    "right": Column(TEXT, ""),
    "winner": Column(
        TEXT,
        "chosen candidatechosen won better preferred | "
        "label choice preference result outcome verdict decision selected vote answer",
    ),
    "loser": Column(TEXT, "rejected notchosen candidatenotchosen lost worse"),
    "tie": Column(TEXT, "draw tied istie isdraw winnertie"),
}
"""A file gives rankings and comparisons in columns that no event has."""
SIDES = {"left": ("left", "a", "1"), "right": ("right", "b", "2")}

_ASIDE = re.compile(r"\([^()]*\)")
_WORD = re.compile(r"[A-Z]?[^\W_A-Z]+|[A-Z]+(?![a-z])")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_MEDALS = {"gold": 1, "silver": 2, "bronze": 3}
_PLACE = "(?:choice|place|preference|rank|pick|position)"
_NTH = re.compile(rf".*?(\d+)(?:st|nd|rd|th){_PLACE}?|{_PLACE}(\d+)|(\d+){_PLACE}")


class Tier(enum.IntEnum):
    """A claim yields to any of an earlier tier."""

    PLAIN = 0
    """The role's own name."""
    USUAL = 1
    WEAK = 2
    """An alias after the bar, which often means something else."""


class Claim(NamedTuple):
    tier: Tier
    stem: str
    form: int
    """Of names with one stem the lowest form wins: `userId`, then `user`, then `userName`."""


def claims(name: str) -> dict[str, Claim]:
    """By role.

    >>> list(claims("movieId")), list(claims("Rating (1-5)")), list(claims("model_a")), claims("notes")
    (['item'], ['value'], ['left'], {})
    """
    return _spellings().get(squeezed(name), {})


def surely(name: str, role: str) -> bool:
    return role in claims(name) and claims(name)[role].tier < Tier.WEAK


def mentions(name: str, role: str) -> bool:
    """Whether a name ends in a usual one for the role or, for an item, is what a crowd was shown.

    >>> mentions("Input.clip", "item"), mentions("clip length", "item")
    (True, False)
    """
    is_input = role == "item" and name.startswith("Input.")
    return is_input or any(surely(word, role) for word in words(name)[-1:])


def place_named(name: str) -> int | None:
    """
    >>> place_named("2nd"), place_named("Your first choice"), place_named("rank_3"), place_named("3")
    (2, 1, 3, None)
    """
    spelled = squeezed(name)
    for place, ordinal in enumerate(_ORDINALS, 1):
        if re.fullmatch(f"{ordinal}|.*{ordinal}{_PLACE}", spelled):
            return place
    found = _NTH.fullmatch(spelled[-50:])
    return int(found[found.lastindex or 0]) if found else _MEDALS.get(spelled)


def words(name: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(_ASIDE.sub("", name))]


def squeezed(name: str) -> str:
    """Without case, punctuation or anything in brackets."""
    return re.sub(r"[\W_]", "", _ASIDE.sub("", name).casefold())


@cache
def _spellings() -> dict[str, dict[str, Claim]]:
    stems = {
        role: [
            (Tier(tier), stem)
            for tier, some in enumerate([role.replace("_", ""), *column.aliases.split("|")])
            for stem in some.split()
        ]
        for role, column in ROLES.items()
        if column.aliases is not None
    }
    for side, marks in SIDES.items():  # `model_a`, `left_image`, `item1`
        stems[side].append((Tier.USUAL, marks[1]))
        for (tier, stem), mark in product([*stems["item"], (Tier.USUAL, "player")], marks):
            stems[side] += [(max(tier, Tier.USUAL), each) for each in (stem + mark, mark + stem)]
    spellings = {role: {role: Claim(Tier.PLAIN, role, -1)} for role in stems}
    for role, own in stems.items():
        suffixes = {"id": 0, "": 1, "name": 2} if ROLES[role].dtype == TEXT else {"": 1}
        for (tier, stem), (suffix, form) in product(own, suffixes.items()):
            spellings.setdefault(stem + suffix, {}).setdefault(role, Claim(tier, stem, form))
    return spellings
