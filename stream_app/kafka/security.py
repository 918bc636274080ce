"""The options with which every connection to Kafka is encrypted and signed in."""

import ssl
from pathlib import Path
from typing import Any

from reputation.errors import InputError
from stream_app.settings import Settings


def connection_options(settings: Settings) -> dict[str, Any]:
    tls, sasl = _tls_context(settings), _sasl_options(settings)
    protocol = ("SASL_" if sasl else "") + ("SSL" if tls else "PLAINTEXT")
    return {"client_id": settings.prefix, "security_protocol": protocol, "ssl_context": tls, **sasl}


def _tls_context(settings: Settings) -> ssl.SSLContext | None:
    certificate, key, password = (
        settings.kafka_cert_file,
        settings.kafka_key_file,
        settings.kafka_key_password,
    )
    if key and not certificate:
        raise InputError("REPUTATION_KAFKA_KEY_FILE needs REPUTATION_KAFKA_CERT_FILE")
    if not (settings.kafka_tls or settings.kafka_ca_file or certificate):
        return None
    context = _trusting(settings.kafka_ca_file)
    try:
        if certificate:  # With no password at all, OpenSSL would ask for one at the terminal.
            context.load_cert_chain(certificate, key, password.get_secret_value() if password else "")
    except OSError as error:
        names = "REPUTATION_KAFKA_CERT_FILE, REPUTATION_KAFKA_KEY_FILE, REPUTATION_KAFKA_KEY_PASSWORD"
        raise InputError(f"cannot load the client certificate and its key ({names}): {error}") from None
    return context


def _trusting(authority: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise InputError(f"REPUTATION_KAFKA_CA_FILE: {error}") from None
    if authority:  # From 3.13 on, Python wants extensions in it that `openssl req -x509` does not write.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _sasl_options(settings: Settings) -> dict[str, Any]:
    mechanism, user, password = settings.kafka_sasl, settings.kafka_username, settings.kafka_password
    if mechanism is None:
        return {}
    if mechanism == "OAUTHBEARER":
        from stream_app.kafka.oauth import tokens_for  # It brings an HTTP client, which is slow to import.

        return {"sasl_mechanism": mechanism, "sasl_oauth_token_provider": tokens_for(settings)}
    if not (user and password):
        raise InputError(
            "REPUTATION_KAFKA_SASL needs REPUTATION_KAFKA_USERNAME and REPUTATION_KAFKA_PASSWORD"
        )
    secret = password.get_secret_value()
    return {"sasl_mechanism": mechanism, "sasl_plain_username": user, "sasl_plain_password": secret}
