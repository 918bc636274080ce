"""Raters who act together, and so count as one voice."""
