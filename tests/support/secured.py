"""A broker with TLS, every way of signing in and an authorizer, and a Redis with TLS and a password."""

import asyncio
import subprocess

import trustme
from confluent_kafka import admin
from cryptography.hazmat.primitives import serialization

from stream_app.stack import servers
from stream_app.stack.process import LOOPBACK
from tests.support.cluster import lean_kafka
from tests.support.deployment import PATIENCE_SECONDS, free_ports
from tests.support.tools import find_tool

SECRET = "hunter2-hunter2"
USERS = ["ann", "producer", "subscriber", "web", "operator", "worker"]
"""Ann may do anything, and so may whoever does not sign in. The others start with no rights."""

_JAAS = "org.apache.kafka.common.security.{}LoginModule required {};"
_PROTOCOLS = {"PLAINTEXT": "PLAINTEXT", "SSL": "SSL", "MUTUAL": "SSL", "SASL_SSL": "SASL_SSL"}


class Secured:
    def __init__(self, folder):
        self.ca, self.pem = folder / "ca.pem", folder / "server.pem"
        self.client_cert, self.client_key = folder / "client.pem", folder / "client.key"
        authority = _plain_authority(self.ca)
        identity = authority.issue_cert(LOOPBACK, key_type=trustme.KeyType.RSA)
        identity.private_key_and_cert_chain_pem.write_to_path(self.pem)
        client = authority.issue_cert("client.test", common_name="ann")
        client.cert_chain_pems[0].write_to_path(self.client_cert)
        self.client_key.write_bytes(_pkcs8(client, serialization.BestAvailableEncryption(SECRET.encode())))

        *ports, redis_port, redis_tls = free_ports(len(_PROTOCOLS) + 2)
        self.listeners = {name: f"{LOOPBACK}:{port}" for name, port in zip(_PROTOCOLS, ports, strict=True)}
        self._kafka = lean_kafka(folder, ports[0], self._properties(identity))
        tls = {"port": redis_tls, "cert-file": self.pem, "key-file": self.pem, "auth-clients": "no"}
        options = [word for name, value in tls.items() for word in (f"--tls-{name}", str(value))]
        self._redis = servers.redis(folder, redis_port, [*options, "--requirepass", SECRET])
        self.redis_tls_port = redis_tls
        self.overrides = {
            "kafka": self.listeners["SASL_SSL"],
            "kafka_ca_file": self.ca,
            "kafka_sasl": "PLAIN",
            "kafka_username": "ann",
            "kafka_password": SECRET,
            "redis": f"rediss://:{SECRET}@{LOOPBACK}:{redis_tls}?ssl_ca_certs={self.ca}",
        }

    def start(self):
        for server in self._kafka, self._redis:
            asyncio.run(server.start())
        client = admin.AdminClient({"bootstrap.servers": self.listeners["PLAINTEXT"]})
        for mechanism in admin.ScramMechanism.SCRAM_SHA_256, admin.ScramMechanism.SCRAM_SHA_512:
            credential = admin.ScramCredentialInfo(mechanism, 4096)
            user = admin.UserScramCredentialUpsertion("ann", credential, SECRET.encode())
            client.alter_user_scram_credentials([user])["ann"].result(PATIENCE_SECONDS)

    def kill(self):
        self._kafka.kill()
        self._redis.kill()

    def _properties(self, identity):
        passwords = " ".join(f'user_{user}="{SECRET}"' for user in USERS)
        logins = {
            "plain": _JAAS.format("plain.Plain", passwords),
            "scram-sha-256": _JAAS.format("scram.Scram", ""),
            "scram-sha-512": _JAAS.format("scram.Scram", ""),
            # Kafka's own validator takes unsigned tokens, and checks their subject, scope and expiry.
            "oauthbearer": _JAAS.format(
                "oauthbearer.OAuthBearer",
                'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka"',
            ),
        }
        protocols = _PROTOCOLS | {"CONTROLLER": "PLAINTEXT"}
        return {
            "listeners": ",".join(map("://".join, self.listeners.items())),
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.key": _pkcs8(identity, serialization.NoEncryption()).decode(),
            "ssl.keystore.certificate.chain": identity.cert_chain_pems[0].bytes().decode(),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.certificates": self.ca.read_text(),
            "ssl.principal.mapping.rules": "RULE:.*CN=([^,]*).*/$1/",
            "listener.name.mutual.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(logins).upper(),
            **{f"listener.name.sasl_ssl.{name}.sasl.jaas.config": login for name, login in logins.items()},
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:ann",
            "group.min.session.timeout.ms": "2000",
        }


def _plain_authority(file):
    """As people make one. It lacks the key usage that Python insists on from 3.13."""
    key = file.with_suffix(".key")
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=authority"]
    subprocess.run(
        [find_tool("openssl"), *request, "-keyout", key, "-out", file], check=True, capture_output=True
    )
    return trustme.CA.from_pem(file.read_bytes(), key.read_bytes())


def _pkcs8(identity, encryption):
    key = serialization.load_pem_private_key(identity.private_key_pem.bytes(), None)
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)
