"""Settings, from `REPUTATION_*` environment variables. Each has a working default."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, ImportString, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from reputation.errors import InputError
from reputation.model.scale import Scale

Port = Annotated[int, Field(ge=0, le=65535)]
TopicName = Literal["events", "ledger", "live", "scores", "rejected"]


def _scale(value: Any) -> Any:
    return Scale.parse(value) if isinstance(value, str) else value


def _brokers(addresses: str) -> str:
    if not all(
        re.fullmatch(r"([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?", each.strip()) for each in addresses.split(",")
    ):
        raise ValueError("write it as HOST:PORT, with commas between brokers")
    return addresses


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="REPUTATION_", env_ignore_empty=True, arbitrary_types_allowed=True, frozen=True
    )

    kafka: Annotated[str, AfterValidator(_brokers)] = "127.0.0.1:9092"
    redis: SecretStr = SecretStr("redis://127.0.0.1:6379")
    prefix: str = Field("reputation", pattern=r"^[A-Za-z0-9._-]{1,200}$")

    default_scale: Annotated[Scale | None, NoDecode, BeforeValidator(_scale)] = None
    refresh_seconds: float = Field(5, ge=0, allow_inf_nan=False)
    session_seconds: float = Field(10, ge=1, le=300)
    stall_seconds: float = Field(60, gt=0)
    partitions: int = Field(8, ge=1, le=1024)
    replication: int | None = Field(None, ge=1)
    events_generation: int = Field(0, ge=0)

    kafka_tls: bool = False
    kafka_ca_file: Path | None = None
    kafka_cert_file: Path | None = None
    kafka_key_file: Path | None = None
    kafka_key_password: SecretStr | None = None
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = None
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_token_url: HttpUrl | None = None
    kafka_token_scope: str | None = None
    kafka_token_extensions: str = Field("", pattern=r"^([A-Za-z]+=[^,]+(,[A-Za-z]+=[^,]+)*)?$")
    kafka_token_provider: ImportString[Callable[[], Any]] | None = None

    http_host: str = "127.0.0.1"
    http_port: Port = 8080
    http_token: SecretStr | None = None
    metrics_host: str = "127.0.0.1"
    metrics_port: Port | None = None

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as invalid:
            # Pydantic's own message repeats the input, which may be a secret.
            problem = invalid.errors()[0]
            name, why = str(problem["loc"][0]).upper(), problem["msg"].removeprefix("Value error, ")
            raise InputError(f"REPUTATION_{name}: {why}") from None

    def topic(self, name: TopicName) -> str:
        return f"{self.prefix}.{name}"
