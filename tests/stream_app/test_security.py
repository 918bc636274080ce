"""Kafka over TLS and SASL, and Redis over TLS with a password, on servers of their own."""

import asyncio
import urllib.request
from types import SimpleNamespace

import pytest
import trustme
from confluent_kafka.admin import (
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from cryptography.hazmat.primitives import serialization

from reputation.errors import InputError
from stream_app.redis_client import open_store
from stream_app.settings import Settings
from stream_app.stack import servers
from stream_app.stack.process import LOOPBACK, free_port
from tests.support.deployment import Deployment, eventually
from tests.support.user_agents import running_example, wait_for_line

SECRET = "hunter2-hunter2"
JAAS = "org.apache.kafka.common.security.{}LoginModule required {};"


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("secured"), trustme.CA(key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(ca := folder / "ca.pem")
    identity = authority.issue_cert(LOOPBACK, key_type=trustme.KeyType.RSA)
    identity.private_key_and_cert_chain_pem.write_to_path(pem := folder / "server.pem")
    plain, tls, sasl, redis_tls = (free_port() for _ in range(4))
    listeners = {"PLAINTEXT": plain, "SSL": tls, "SASL_SSL": sasl}
    kafka = servers.kafka(
        folder,
        plain,
        {
            "listeners": ",".join(f"{name}://{LOOPBACK}:{port}" for name, port in listeners.items()),
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{n}:{n}" for n in listeners)]
            ),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.key": pkcs8(identity.private_key_pem.bytes()),
            "ssl.keystore.certificate.chain": identity.cert_chain_pems[0].bytes().decode(),
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": JAAS.format(
                "plain.Plain", f'user_ann="{SECRET}"'
            ),
            "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": JAAS.format("scram.Scram", ""),
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": JAAS.format("scram.Scram", ""),
        },
    )
    over_tls = [
        "--tls-port",
        redis_tls,
        "--tls-cert-file",
        pem,
        "--tls-key-file",
        pem,
        "--tls-auth-clients",
        "no",
    ]
    redis = servers.redis(folder, free_port(), [*map(str, over_tls), "--requirepass", SECRET])
    try:
        for server in (kafka, redis):
            asyncio.run(server.start())
        admin = AdminClient({"bootstrap.servers": f"{LOOPBACK}:{plain}"})
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            user = UserScramCredentialUpsertion("ann", ScramCredentialInfo(mechanism, 4096), SECRET.encode())
            admin.alter_user_scram_credentials([user])["ann"].result(60)
        overrides = {
            "kafka": f"{LOOPBACK}:{sasl}",
            "kafka_ca_file": ca,
            "kafka_sasl": "PLAIN",
            "kafka_username": "ann",
            "kafka_password": SECRET,
            "redis": f"rediss://:{SECRET}@{LOOPBACK}:{redis_tls}?ssl_ca_certs={ca}",
        }
        yield SimpleNamespace(overrides=overrides, tls_only={"kafka": f"{LOOPBACK}:{tls}", "kafka_sasl": ""})
    finally:
        kafka.kill()
        redis.kill()


def pkcs8(key):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return serialization.load_pem_private_key(key, None).private_bytes(*form).decode()


@pytest.fixture
def deployment(secured, tmp_path):
    fresh = Deployment(secured, tmp_path)
    yield fresh
    fresh.close()


async def test_the_stream_runs_under_every_mechanism_and_shows_no_secret(deployment, secured, tmp_path):
    worker = await deployment.start_worker(kafka_sasl="SCRAM-SHA-512")
    (file := tmp_path / "ratings.csv").write_text("rater,item,value\nann,alien,5\nbo,alien,1\n")
    sent = deployment.run("send", file, "--wait", kafka_sasl="SCRAM-SHA-256")
    assert deployment.table("export", "default")["mean"].to_list() == [3]
    shown = [deployment.run("status", **way).stdout for way in ({}, secured.tls_only)]
    assert all("workers: 1" in status for status in shown)
    port = worker.environment["REPUTATION_METRICS_PORT"]
    metrics = await asyncio.to_thread(
        lambda: urllib.request.urlopen(f"http://{LOOPBACK}:{port}/metrics").read()
    )
    assert SECRET not in "".join(
        [*shown, sent.stderr, worker.log.read_text(), metrics.decode(), repr(deployment.settings)]
    )


def test_an_added_faust_agent_connects_as_the_worker_does(deployment, tmp_path):
    deployment.overrides["kafka_sasl"] = "SCRAM-SHA-512"
    (file := tmp_path / "ratings.csv").write_text("rater,item,value\nann,alien,1\n")
    with running_example(deployment, "alerts") as process:
        deployment.run("send", file, "--scale", "1:5:1")
        wait_for_line(process, "alien scores")
    assert SECRET not in process.log.read_text()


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
    "url", [f"http://:{SECRET}@host", f"redis://:{SECRET}/x@host", f"redis://:{SECRET}#@host", SECRET]
)
async def test_a_malformed_address_is_not_repeated(url):
    with pytest.raises(InputError, match="REPUTATION_REDIS") as raised:
        async with open_store(Settings(redis=url)):
            pass
    assert SECRET not in str(raised.value)
