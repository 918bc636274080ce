"""Running the methods on a board, and showing and explaining what they found."""
