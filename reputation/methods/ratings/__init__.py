"""Methods for boards of ratings."""
