"""What a board may know of a rater or an item, apart from its events.

Each attribute is declared like an optional event field. The engine then keeps it, the journal saves it,
and a snapshot's `raters` or `items` has it as a column.
"""

import msgspec

from reputation.events.fields import fields_of


class RaterAttributes(msgspec.Struct):
    """Set by `engine.raters.write_attributes`."""


class ItemAttributes(msgspec.Struct):
    """Set by `engine.items.write_attributes`."""


RATER_ATTRIBUTES, ITEM_ATTRIBUTES = fields_of(RaterAttributes), fields_of(ItemAttributes)
