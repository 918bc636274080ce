"""The live score: the last pass's score, moved by the votes that have changed since."""
