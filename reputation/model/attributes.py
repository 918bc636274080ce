"""What a board may know of a rater or an item, apart from its events.

Each attribute is declared like an optional event field. The engine then keeps it, the journal saves it,
and a snapshot's `raters` or `items` has it as a column.
"""

import math
from typing import Annotated

import msgspec

from reputation.events.fields import Column, fields_of


class RaterAttributes(msgspec.Struct):
    """Set by `engine.raters.write_attributes`."""

    trusted: Annotated[bool, Column("?")] = False


class ItemAttributes(msgspec.Struct):
    """Set by `engine.items.write_attributes`."""

    known: Annotated[float, Column("<f8")] = math.nan
    """Its true value, on the board's scale."""


RATER_ATTRIBUTES, ITEM_ATTRIBUTES = fields_of(RaterAttributes), fields_of(ItemAttributes)
