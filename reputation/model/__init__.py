"""What a board is, which events it takes, and the tables that carry them."""
