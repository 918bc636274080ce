"""How well the methods do: on a log as it unfolds, and in the experiments of the papers."""
