import csv
import json
import os
import subprocess
import sys

import pytest

from tests.support.deployment import eventually


@pytest.fixture(scope="module")
def rated(service):
    for board in "films", "books":
        service.run("board", board, "--scale", "1:5:1")
    service.produce(
        [{"board": board, "rater": "\x1b[2J", "item": "=1+1", "value": 4} for board in ("films", "books")]
    )

    def scored():
        assert len(service.compacted("scores")) == 4

    eventually(scored)
    return service


def test_the_current_state_in_each_format(rated):
    def lines(*options):
        return rated.run("watch", "--once", *options).stdout.splitlines()

    assert sorted(map(json.loads, lines("--format", "json")), key=str) == sorted(
        rated.compacted("live").values(), key=str
    )
    item, rater = csv.DictReader(lines("--scores", "--board", "films", "--format", "csv"))
    assert (item["item"], item["count"], rater["rater"]) == ("'=1+1", "1", "\x1b[2J")
    assert lines("--board", "books")[1].startswith(r"books  rater \x1b[2J  count 1")


def test_it_follows_from_now_and_flushes_each_line(rated):
    command = [
        sys.executable,
        "-m",
        "stream_app",
        "watch",
        "--rejected",
        "--board",
        "films",
        "--format",
        "json",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | rated.environment(), **pipes) as watch:
        try:
            assert "watching" in watch.stderr.readline()
            rated.produce([b"\xff", {"board": "films", "rater": "ann", "item": "alien", "value": 9}])
            line = json.loads(watch.stdout.readline())
        finally:
            watch.terminate()
    assert (line["cause"], json.loads(line["event"])["value"], watch.returncode) == ("off_scale", 9, 0)


def test_explain_prints_ids_as_text(rated):
    told = rated.run("explain", "films", "=1+1").stdout
    assert "plain mean of its 1 rating" in told and r"\x1b[2J" in told
    assert json.loads(rated.run("explain", "films", "=1+1", "--format", "json").stdout)["mean"] == 4
    assert "has no item 'absent'" in rated.run("explain", "films", "absent", check=False).stderr
