"""A worker in which a board's `beta` can make its passes raise or never end, or one method raise."""

import threading

from reputation.methods.ratings import yzlm
from reputation.scoring.passes import run_pass
from stream_app.worker import process
from stream_app.worker.publishing import board_pass

RAISES, HANGS, BREAKS_YZLM = 7, 8, 9


def faulty_pass(snapshot, definition):
    if definition.beta == RAISES:
        raise ArithmeticError("a method broke")
    if definition.beta == HANGS:
        threading.Event().wait()
    return run_pass(snapshot, definition)


def faulty_yzlm(ratings, definition, fit=yzlm.fit):
    if definition.beta == BREAKS_YZLM:
        raise ArithmeticError("yzlm broke")
    return fit(ratings, definition)


if __name__ == "__main__":
    from stream_app.app import app

    board_pass.run_pass, yzlm.fit = faulty_pass, faulty_yzlm
    process.run_worker(app)
