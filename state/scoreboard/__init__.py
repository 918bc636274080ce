"""Each board's latest scores, packed so that a page or a look-up costs the same on a board of any size."""
