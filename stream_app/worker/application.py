"""The class of the Faust app: how it connects, and the services that run beside its agents."""

import asyncio
import gc
import logging
from concurrent.futures import ThreadPoolExecutor

import faust
from faust.auth import Credentials, OAuthCredentials, SASLCredentials, SSLCredentials

from reputation.scoring.warm_up import warm_up
from stream_app.kafka.internals.records import read_any_record
from stream_app.kafka.security import connection_options
from stream_app.settings import Settings
from stream_app.worker.intake.decoding import warm_up_intake
from stream_app.worker.intake.member import GroupMember
from stream_app.worker.partition.owner import Owner
from stream_app.worker.runtime.channels import BatchChannel
from stream_app.worker.runtime.resources import connect
from stream_app.worker.watchdog import Watchdog

log = logging.getLogger(__name__)

THREADS = 32
"""Enough that passes and loading never leave a commit without one."""


class WorkerApp(faust.App):  # type: ignore[misc]
    class BootStrategy(faust.App.BootStrategy):  # type: ignore[misc]
        # Not the setting `web_enabled`, which `faust worker` turns back on.
        enable_web = enable_sensors = False

        @property
        def enable_kafka(self) -> bool:
            """Faust's own consumer runs only for what a user adds: an agent on a topic, or a table."""
            agents = self.app.agents.values()
            return bool(self.app.tables) or any(isinstance(agent.channel, faust.Topic) for agent in agents)

    def __init__(self, settings: Settings) -> None:
        super().__init__(
            f"{settings.prefix}-agents",  # The consumer group of users' agents, which is not the workers'.
            broker=[f"kafka://{broker.strip()}" for broker in settings.kafka.split(",")],
            broker_credentials=_credentials(settings),
            topic_disable_leader=True,
        )
        self.settings = settings
        self.events = BatchChannel(self, settings.topic("events"), maxsize=1)
        self.ledger = BatchChannel(self, settings.topic("ledger"), maxsize=1)

    async def on_first_start(self) -> None:
        if self.tables:  # Only they need the folders that Faust makes, and the disk may be read-only.
            await super().on_first_start()

    async def on_start(self) -> None:
        read_any_record()
        await super().on_start()
        self.loop.set_default_executor(ThreadPoolExecutor(THREADS))
        self.resources = await self.add_async_context(connect(self.settings))
        await asyncio.to_thread(warm_up)
        await asyncio.to_thread(warm_up_intake)
        gc.freeze()
        self.owner = Owner(self.resources, self.ledger)
        self.member = GroupMember(self.resources, self.owner, self.events)

    async def on_started(self) -> None:
        """Readers start after the agents and stop before them, since a channel with no agent drops all."""
        for service in self.resources.notices, self.member, self.owner, Watchdog(self.resources):
            await self.add_runtime_dependency(service)
        log.info("worker %s has started", self.resources.name)
        await super().on_started()


def _credentials(settings: Settings) -> Credentials | None:
    """Faust uses TLS under SASL only if the credentials themselves hold the context."""
    options, mechanism = connection_options(settings), settings.kafka_sasl
    tls = options["ssl_context"]
    if mechanism == "OAUTHBEARER":
        return OAuthCredentials(oauth_cb=options["sasl_oauth_token_provider"], ssl_context=tls)
    if mechanism:
        user, password = options["sasl_plain_username"], options["sasl_plain_password"]
        return SASLCredentials(username=user, password=password, mechanism=mechanism, ssl_context=tls)
    return tls and SSLCredentials(tls)
