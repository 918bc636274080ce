"""Made-up crowds whose truth is known, and fake accounts to add to any log."""

import enum


class Attack(enum.StrEnum):
    RANDOM = "random"
    """Spammers who give a fifth of all ratings, at random."""
    EXTREME = "extreme"
    """Spammers who give a fifth of all ratings, at either end of the scale."""
    BRIGADE = "brigade"
    """A burst of new accounts against ten items, one for every two honest raters."""
    RING = "ring"
    """Twenty accounts that hide low ratings of the same ten items among twenty agreeable ones."""
