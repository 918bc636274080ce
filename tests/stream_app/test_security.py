"""Kafka with TLS, every way of signing in, and ACLs, and Redis with TLS and a password."""

import asyncio
import ssl
from contextlib import suppress

import pytest

from reputation.errors import InputError, ReputationError
from stream_app.admin.lag import counting_lag
from stream_app.client import Rating, connect
from stream_app.kafka.topics import ensure_topics
from stream_app.redis_client import open_store
from stream_app.settings import Settings
from stream_app.stack import programs
from stream_app.stack.process import LOOPBACK, Process, free_port
from tests.support.acls import grant
from tests.support.deployment import PATIENCE_SECONDS, Deployment, eventually
from tests.support.secured import SECRET, Secured
from tests.support.tokens import oauth_server
from tests.support.user_agents import running_example, wait_for_line
from tests.support.workers import get


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    servers = Secured(tmp_path_factory.mktemp("secured"))
    try:
        servers.start()
        yield servers
    finally:
        servers.kill()


@pytest.fixture
def deployment(secured, tmp_path):
    fresh = Deployment(secured, tmp_path)
    fresh.kafka_config["bootstrap.servers"] = secured.listeners["PLAINTEXT"]
    yield fresh
    fresh.close()


def with_certificate(secured):
    files = {"kafka_cert_file": secured.client_cert, "kafka_key_file": secured.client_key}
    return {"kafka": secured.listeners["MUTUAL"], "kafka_key_password": SECRET, **files}


async def test_the_stream_runs_under_every_mechanism_and_shows_no_secret(deployment, secured, tmp_path):
    worker = await deployment.start_worker(kafka_sasl="SCRAM-SHA-512")
    (file := tmp_path / "ratings.csv").write_text("rater,item,value\nann,alien,5\nbo,alien,1\n")
    sent = deployment.run("send", file, "--wait", kafka_sasl="SCRAM-SHA-256")
    assert deployment.table("export", "default")["mean"].to_list() == [3]
    ways = [
        {},
        {"kafka": secured.listeners["SSL"], "kafka_sasl": ""},
        with_certificate(secured) | {"kafka_sasl": ""},
        {"kafka_sasl": "OAUTHBEARER", "kafka_token_provider": "tests.support.tokens:provide"},
    ]
    shown = [deployment.run("status", **way).stdout for way in ways]
    assert all("workers: 1" in status for status in shown)
    assert SECRET not in "".join(
        [*shown, sent.stderr, worker.log.read_text(), get(worker, "/metrics")[1], repr(deployment.settings)]
    )


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-512", "OAUTHBEARER"])
async def test_an_added_faust_agent_connects_as_the_worker_does(deployment, tmp_path, mechanism):
    def run():
        with running_example(deployment, "alerts") as process:
            deployment.run("send", file, "--scale", "1:5:1")
            wait_for_line(process, "alien scores")
        assert SECRET not in process.log.read_text()

    (file := tmp_path / "ratings.csv").write_text("rater,item,value\nann,alien,1\n")
    async with oauth_server() as server:
        deployment.overrides |= {
            "kafka_sasl": mechanism,
            "kafka_token_url": server.url,
            "kafka_token_scope": "kafka",
        }
        await asyncio.to_thread(run)


@pytest.mark.parametrize(("seconds", "is_kept"), [(3600, True), (0, False)])
async def test_a_token_is_kept_until_it_grows_old(deployment, seconds, is_kept):
    async with oauth_server() as server:
        server.seconds, oauth = seconds, {"kafka_sasl": "OAUTHBEARER", "kafka_token_url": server.url}
        oauth |= {"kafka_token_scope": "kafka", "kafka_token_extensions": "cluster=a,pool=b"}
        await ensure_topics(settings := Settings(**deployment.overrides | oauth))
        granted = server.granted
        await ensure_topics(settings)
        assert (server.granted == granted) == is_kept


async def test_a_refused_token_or_certificate_is_explained(deployment, secured):
    async with oauth_server() as server:
        oauth = {"kafka_sasl": "OAUTHBEARER", "kafka_token_url": server.url}
        certificate = with_certificate(secured) | {"kafka_sasl": None}
        mistakes = {
            "no token from REPUTATION_KAFKA_TOKEN_URL.*401": oauth | {"kafka_password": f"{SECRET}-not"},
            "the broker has refused the token": oauth | {"kafka_token_scope": "another"},
            "OAUTHBEARER needs": {"kafka_sasl": "OAUTHBEARER"},
            "must return a token": oauth | {"kafka_token_provider": "time:time"},
            "REPUTATION_KAFKA_TOKEN_PROVIDER: .*absent": oauth | {"kafka_token_provider": "absent:token"},
            "REPUTATION_KAFKA_KEY_PASSWORD": certificate | {"kafka_key_password": None},
            "cannot use Kafka": {"kafka": secured.listeners["MUTUAL"], "kafka_sasl": None},
        }
        for cause, mistake in mistakes.items():
            with pytest.raises(ReputationError, match=cause) as raised:
                await ensure_topics(Settings(**deployment.overrides | mistake))
            assert SECRET not in str(raised.value)


async def test_a_plain_authority_is_trusted_under_the_strict_checks_of_python_3_13(
    deployment, secured, monkeypatch, tmp_path
):
    def strict_context(*arguments, create=ssl.create_default_context, **options):
        context = create(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    host, port = secured.listeners["SSL"].split(":")
    with pytest.raises(ssl.SSLCertVerificationError):
        await asyncio.open_connection(host, port, ssl=strict_context(cafile=secured.ca))
    (copy := tmp_path / "ca.pem").write_bytes(secured.ca.read_bytes())  # Redis keeps a context for each file.
    deployment.overrides["redis"] = deployment.overrides["redis"].replace(str(secured.ca), str(copy))
    assert (await ensure_topics(deployment.settings)).events
    async with open_store(deployment.settings) as store:
        assert await store.redis.ping()


async def test_sentinel_over_tls(secured, tmp_path):
    port, primary = free_port(), f"{LOOPBACK} {secured.redis_tls_port}"
    (config := tmp_path / "sentinel.conf").write_text(
        f"bind {LOOPBACK}\nport 0\ntls-port {port}\ntls-replication yes\ntls-auth-clients yes\n"
        f"tls-cert-file {secured.pem}\ntls-key-file {secured.pem}\ntls-ca-cert-file {secured.ca}\n"
        f"sentinel monitor scores {primary} 1\nsentinel auth-pass scores {SECRET}\n"
    )
    options = f"ssl_ca_certs={secured.ca}&ssl_certfile={secured.pem}"
    settings = Settings(redis=f"rediss+sentinel://:{SECRET}@{LOOPBACK}:{port}/scores/3?{options}")

    async def answers():
        with suppress(ReputationError):
            async with open_store(settings) as store:
                return (await store.redis.client_info())["db"] == 3

    sentinel = Process("Sentinel", [programs.redis_server(), config, "--sentinel"], tmp_path / "log", answers)
    try:
        await sentinel.start()
        assert await answers()
    finally:
        sentinel.kill()


def test_a_session_shorter_than_the_broker_allows_is_named(deployment):
    deployment.assert_refuses_to_start("REPUTATION_SESSION_SECONDS", session_seconds=1)


@pytest.mark.parametrize(
    "mistake", ["kafka password", "kafka authority", "redis password", "redis authority"]
)
def test_a_failed_connection_is_explained_without_the_secret(deployment, mistake):
    url = deployment.overrides["redis"]
    wrong = {
        "kafka password": {"kafka_password": f"{SECRET}-not"},
        "kafka authority": {"kafka_ca_file": "", "kafka_tls": True},
        "redis password": {"redis": url.replace(SECRET, f"{SECRET}-not")},
        "redis authority": {"redis": url.partition("?")[0]},
    }[mistake]
    cause = f"REPUTATION_{mistake.split()[0].upper()}"
    (worker := deployment.new_worker(**wrong)).launch()
    (line,) = deployment.run("status", check=False, **wrong).stderr.splitlines()
    eventually(lambda: deployment.assert_refused(worker, cause))
    assert cause in line
    assert SECRET not in line + worker.log.read_text()


@pytest.mark.parametrize(
    "url",
    [
        f"http://:{SECRET}@host",
        f"redis://:{SECRET}/x@host",
        f"redis://:{SECRET}#@host",
        f"redis+sentinel://:{SECRET}@host",
        SECRET,
    ],
)
async def test_a_malformed_address_is_not_repeated(url):
    with pytest.raises(InputError, match="REPUTATION_REDIS") as raised:
        async with open_store(Settings(redis=url)):
            pass
    assert SECRET not in str(raised.value)


def settings_of(deployment, user):
    return Settings(**deployment.overrides | {"kafka_username": user})


async def test_each_role_does_its_job_with_just_the_rights_in_the_docs(deployment):
    grant(deployment)
    await deployment.start_worker(kafka_username="worker")
    async with connect(settings_of(deployment, "operator")) as operator:
        await operator.declare("films", "1:5:1")
        async with connect(settings_of(deployment, "producer")) as producer:
            await producer.send(Rating(rater, "alien", 4, board="films") for rater in range(2000))
        await operator.rate("films", "ann", "alien", 4)
        await operator.settle()
    async with (
        asyncio.timeout(PATIENCE_SECONDS),
        connect(settings_of(deployment, "subscriber")) as subscriber,
    ):
        for topic in "scores", "live":
            async for update in subscriber.subscribe("films", topic):
                if update.count == 2001:
                    break
    async with asyncio.timeout(PATIENCE_SECONDS), counting_lag(settings_of(deployment, "web")) as lag:
        while lag.count != 0:
            await asyncio.sleep(0.1)
    assert "workers: 1" in deployment.run("status", kafka_username="operator").stdout
    deployment.run("watch", "--rejected", "--once", kafka_username="operator")


@pytest.mark.parametrize(
    ("right", "resource"),
    [("Create", "rejected"), ("DescribeConfigs", "rejected"), ("Read", "group"), ("Write", "ledger")],
)
def test_a_worker_names_the_right_that_it_lacks(deployment, right, resource):
    grant(deployment, without=("worker", right, resource))
    prefix = deployment.settings.prefix
    named = f"group {prefix}" if resource == "group" else f"topic {prefix}.{resource}"
    deployment.assert_refuses_to_start(f"do not allow {right} on the {named}", kafka_username="worker")


async def test_a_new_owner_that_may_not_read_its_output_sends_it_all_again(deployment):
    grant(deployment)
    first = await deployment.start_worker(kafka_username="worker")
    async with connect(settings_of(deployment, "operator")) as operator:
        await operator.declare("films", "1:5:1")
        await operator.rate("films", "ann", "alien", 4)
        await operator.settle()
    first.stop()
    key = "films", "item", "alien"
    epoch = deployment.compacted("scores")[key]["version"][0]
    second = await deployment.start_worker(kafka_username="worker")

    def sent_again():
        assert all(deployment.compacted(name)[key]["version"][0] > epoch for name in ("live", "scores"))

    eventually(sent_again)
    assert "do not allow Read on the topic" in second.log.read_text()


async def test_a_worker_that_may_not_correct_a_setting_says_which(deployment):
    grant(deployment, without=("worker", "AlterConfigs", "ledger"))
    await ensure_topics(deployment.settings)
    deployment.configure("ledger", {"retention.ms": 10**9})
    deployment.assert_refuses_to_start("ledger needs retention.ms=-1", kafka_username="worker")
    assert "do not allow AlterConfigs" in deployment.workers[0].last_words()


@pytest.mark.parametrize(
    ("user", "attempt", "cause"),
    [
        ("web", lambda client: client.rate("films", "ann", "alien", 4), r"Write on the topics test-\w+\.\*"),
        ("worker", lambda client: client.rate("films", "ann", "alien", 4), r"Write on the topic \S+events"),
        ("producer", lambda client: client.declare("films", "1:5:1"), r"Describe on the topic \S+ledger"),
        ("worker", lambda client: anext(client.subscribe()), r"Read on the topic \S+scores"),
    ],
)
async def test_the_client_names_the_right_that_it_lacks(deployment, user, attempt, cause):
    grant(deployment)
    await ensure_topics(deployment.settings)
    producer = deployment.producer()
    producer.produce(deployment.settings.topic("scores"), key="so that there is something to read")
    assert producer.flush(PATIENCE_SECONDS) == 0
    with pytest.raises(ReputationError, match=f"do not allow {cause}"):
        async with connect(settings_of(deployment, user), check_boards=False) as client:
            await attempt(client)
