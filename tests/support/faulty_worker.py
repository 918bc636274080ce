"""A worker whose passes raise on boards with one value of `beta`, and never end on boards with another."""

import threading

from reputation.scoring.passes import run_pass
from stream_app.worker import process
from stream_app.worker.publishing import board_pass

RAISES, HANGS = 7, 8


def faulty_pass(snapshot, definition):
    if definition.beta == RAISES:
        raise ArithmeticError("a method broke")
    if definition.beta == HANGS:
        threading.Event().wait()
    return run_pass(snapshot, definition)


if __name__ == "__main__":
    from stream_app.app import app

    board_pass.run_pass = faulty_pass
    process.run_worker(app)
