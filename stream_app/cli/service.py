"""`reputation up` and `reputation worker`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from stream_app.cli.running import run


def up(
    folder: Annotated[Path, Option("--dir", help="Where to keep the data and the logs.")] = Path(
        ".reputation"
    ),
    kafka_port: Annotated[int, Option(min=0, max=65535)] = 9092,
    redis_port: Annotated[int, Option(min=0, max=65535)] = 6379,
    services_only: Annotated[bool, Option("--services-only", help="Run only Kafka and Redis.")] = False,
) -> None:
    """Run Kafka, Redis, a worker and the web server on loopback, until interrupted."""
    from stream_app.stack.local import local_stack

    async def serve() -> None:
        async with local_stack(folder, kafka_port, redis_port) as stack:
            if not services_only:
                await stack.start_worker()
            addresses = " ".join(
                f"REPUTATION_{name.upper()}={value}" for name, value in stack.overrides.items()
            )
            print(f"ready: {addresses}", flush=True)
            await stack.keep_running()

    with suppress(KeyboardInterrupt):
        run(serve())


def worker() -> None:
    """Run a worker. Start more, anywhere, to share the boards among them."""
    from stream_app.settings import Settings
    from stream_app.worker.process import run_worker

    run_worker(Settings())
