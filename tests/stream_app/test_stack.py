"""The ways to run it: `up`, `demo` and the Procfile."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from reputation.errors import ReputationError
from reputation.methods import METHODS
from stream_app.stack import programs
from stream_app.stack.process import LOOPBACK, free_port
from tests.support.deployment import eventually

ROOT = Path(__file__).parents[2]
REPUTATION = [sys.executable, "-m", "stream_app"]


def processes_in(folder):
    """Those whose command line or standard output mentions the folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if str(folder) in (process / "cmdline").read_text() + str((process / "fd/1").readlink()):
                found.append(int(process.name))
    return found


def up(folder, *options):
    ports = ["--kafka-port", 0, "--redis-port", 0, "--http-port", 0]
    return subprocess.Popen(
        [*REPUTATION, "up", "--dir", folder, *map(str, [*ports, *options])],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def environment_of(running):
    line = running.stdout.readline()
    assert line.startswith("ready"), running.stderr.read()
    return os.environ | dict(word.split("=") for word in line.split() if word.startswith("REPUTATION_"))


def run(environment, *arguments):
    return subprocess.run(
        [*REPUTATION, *arguments], env=environment, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")
def test_up_restarts_its_worker_keeps_its_data_and_leaves_no_process(tmp_path):
    folder = tmp_path / "dätä dir"
    (file := tmp_path / "ratings.csv").write_text("rater,item,value\nann,alien,5\nbo,alien,1\n")
    with up(folder) as running:
        try:
            environment = environment_of(running)
            (worker,) = processes_in(folder / "worker.log")
            os.kill(worker, signal.SIGTERM)
            run(environment, "send", file, "--wait")
            with up(folder) as second:
                assert "another stack is using" in second.stderr.read()
        finally:
            running.send_signal(signal.SIGINT)
        assert running.wait(120) == 0
    assert not processes_in(folder)

    with up(folder, "--services-only") as running:
        try:
            assert "alien" in run(environment_of(running), "top", "default")
        finally:
            running.kill()

    def none_left():
        assert not processes_in(folder)

    eventually(none_left)


def test_a_busy_port_gets_one_line(tmp_path):
    with (
        socket.create_server((LOOPBACK, 0)) as taken,
        up(tmp_path, "--redis-port", taken.getsockname()[1]) as running,
    ):
        (line,) = running.stderr.readlines()
    assert running.returncode == 1
    assert "in use" in line and "--redis-port" in line


def test_a_failed_download_gets_one_line_and_is_tried_again_next_time(tmp_path, monkeypatch):
    (maven := tmp_path / "mvn").write_text(
        "#!/bin/sh\necho '[ERROR] Could not transfer artifact'\necho more\nexit 1\n"
    )
    maven.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{programs.java().parent}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for _ in range(2):
        with pytest.raises(ReputationError, match=r"could not fetch Apache Kafka.*transfer artifact$"):
            programs.kafka_jars()


def test_the_demo_judges_every_method():
    verdict = run(os.environ, "demo").partition("against the truth")[2]
    rows = {
        name: cells for name, *cells in map(str.split, verdict.splitlines()[2:][: len(METHODS["ratings"])])
    }
    assert set(rows) == set(METHODS["ratings"])
    assert min(rows, key=lambda name: float(rows[name][-1])) == "calibrated"  # In pairs out of order.
    assert 1.5 * float(rows["calibrated"][0]) < float(rows["mean"][0])


def test_the_procfile_starts_under_honcho(deployment):
    assert "PORT" not in (ROOT / "Procfile").read_text()  # Honcho's own is 5100, and the docs say 8080.
    port, scripts = free_port(), Path(sys.executable).parent
    environment = (
        os.environ | deployment.environment(http_port=port) | {"PATH": f"{scripts}:{os.environ['PATH']}"}
    )
    with subprocess.Popen([scripts / "honcho", "start"], cwd=ROOT, env=environment) as honcho:
        try:
            deployment.run("board", "films", "--scale", "1:5:1")

            def serving():
                with socket.socket() as browser:
                    assert browser.connect_ex((LOOPBACK, port)) == 0

            eventually(serving)
        finally:
            honcho.terminate()
