"""`reputation demo`"""

from stream_app.cli import options
from stream_app.cli.running import run


def demo(seed: options.SeedOption = 0) -> None:
    """Stream a simulated crowd with spammers through a throwaway stack, and compare the methods."""
    from stream_app.cli.showcase import show

    run(show(seed))
