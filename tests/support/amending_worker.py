"""A worker that amends boards of any size between passes, as it would large ones."""

from reputation.live import scores
from stream_app.worker import process
from stream_app.worker.publishing import board_pass, refresher

if __name__ == "__main__":
    from stream_app.app import app

    board_pass.LARGE_ROWS, refresher.ROWS_PER_SECOND_DEFERRED, scores.MOST_CHANGED = 10, 100, 100
    process.run_worker(app)
