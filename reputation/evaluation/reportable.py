"""A replay as users get it, which can write its own report."""

from pathlib import Path
from typing import Self

from reputation.evaluation.replay import Replay
from reputation.files.writing import save


class ReportableReplay(Replay):
    @classmethod
    def of(cls, replay: Replay) -> Self:
        return cls(**vars(replay))

    def write_report(self, path: str | Path, title: str = "Replay") -> None:
        """One HTML file that needs nothing else."""
        from reputation.evaluation.report import render  # Matplotlib is slow to import.

        save(path, [render(self, title)])
