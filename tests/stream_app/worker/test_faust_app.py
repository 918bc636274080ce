"""The app under Faust's own command, with a user's agents."""

import asyncio
import os
import subprocess
from pathlib import Path

from tests.support.deployment import eventually
from tests.support.user_agents import FAUST, running_example, wait_for_line

RATING = {"board": "films", "rater": "ann", "item": "alien", "value": 1}


def listening_ports(process):
    sockets = {each.readlink().name for each in Path(f"/proc/{process.pid}/fd").iterdir() if each.exists()}
    tables = [table for name in ("tcp", "tcp6") if (table := Path("/proc/net", name)).exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {int(row[1][-4:], 16) for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets}


def rate_and_delete(deployment, process):
    deployment.run("board", "films", "--scale", "1:5:1")
    deployment.produce([RATING])
    wait_for_line(process, "alien scores")
    deployment.run("delete", "films", "alien")
    wait_for_line(process, "alien is gone")


def test_faust_lists_the_agents_with_no_servers_and_writes_nothing(tmp_path):
    command, environment = [FAUST, "-A", "stream_app.app", "agents"], {"REPUTATION_PREFIX": "site"}
    listed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | environment, text=True)
    rows = [list(map(str.strip, line.split("|")[1:3])) for line in listed.splitlines() if "@" in line]
    assert dict(rows) == {
        "@intake_agent": "site.events",
        "@board_agent": "site.ledger",
        "@quick_pass_agent": "<quick boards>",
        "@slow_pass_agent": "<slow boards>",
    }
    assert not list(tmp_path.iterdir())


def test_an_app_of_the_users_own_reads_the_scores(deployment):
    worker = asyncio.run(deployment.start_worker())
    with running_example(deployment, "leaders") as process:
        rate_and_delete(deployment, process)
        assert listening_ports(process) == set()
    assert listening_ports(worker) == {int(worker.environment["REPUTATION_METRICS_PORT"])}


def test_an_added_agent_runs_in_a_whole_worker_that_serves_only_its_metrics(deployment):
    with running_example(deployment, "alerts") as process:
        rate_and_delete(deployment, process)
        assert listening_ports(process) == {int(process.environment["REPUTATION_METRICS_PORT"])}
        process.stop()
        assert process.exit_code == 0
    topics = [each for each in deployment.admin.list_topics().topics if deployment.settings.prefix in each]
    assert len(topics) == 5
    assert not [each for each in deployment.folder.iterdir() if each.name.endswith("-data")]


def test_an_added_agent_that_fails_is_restarted_and_the_worker_goes_on(deployment):
    failing = (
        "\n@app.agent(scores)\nasync def failing(updates):\n    async for _ in updates:\n        1 / 0\n"
    )
    with running_example(deployment, "alerts", failing) as process:
        rate_and_delete(deployment, process)
        assert process.running and "ZeroDivisionError" in process.log.read_text()


def test_an_error_in_the_workers_own_agent_stops_faust_too(deployment):
    broken = "\nimport stream_app.app\nstream_app.app.decode_events = lambda *arguments: 1 / 0\n"
    with running_example(deployment, "alerts", broken) as process:
        deployment.run("board", "films", "--scale", "1:5:1")
        deployment.produce([RATING])

        def failed():
            assert process.exit_code

        eventually(failed)
    assert "ZeroDivisionError" in process.log.read_text()
