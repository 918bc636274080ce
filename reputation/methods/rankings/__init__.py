"""Methods for boards of rankings, and what they share."""
