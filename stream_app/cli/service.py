"""`reputation demo`, `up`, `worker` and `web`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from reputation.errors import InputError
from stream_app.cli import options
from stream_app.cli.running import run

FOLDER = Path(".reputation")


def demo(seed: options.SeedOption = 0) -> None:
    """Stream a simulated crowd with spammers through a throwaway stack, and compare the methods."""
    from stream_app.cli.showcase import show

    run(show(seed))


def up(
    folder: Annotated[Path, Option("--dir", help="Where to keep the data and the logs.")] = FOLDER,
    kafka_port: Annotated[int, Option(min=0, max=65535)] = 9092,
    redis_port: Annotated[int, Option(min=0, max=65535)] = 6379,
    http_port: Annotated[int, Option(min=0, max=65535, envvar="REPUTATION_HTTP_PORT")] = 8080,
    services_only: Annotated[bool, Option("--services-only", help="Run only Kafka and Redis.")] = False,
    demo: Annotated[bool, Option("--demo", help="Feed it a simulated crowd with attacks in it.")] = False,
) -> None:
    """Run Kafka, Redis, a worker and the web server on loopback, until interrupted."""
    import asyncio

    from stream_app.stack.local import local_stack
    from stream_app.stack.process import LOOPBACK, free_port

    if demo and services_only:
        raise InputError("--demo needs a worker, which --services-only leaves out")

    async def serve() -> None:
        port = 0 if services_only else free_port(http_port, "--http-port")
        async with local_stack(folder, kafka_port, redis_port) as stack:
            addresses = [f"REPUTATION_{name.upper()}={value}" for name, value in stack.overrides.items()]
            if not services_only:
                await stack.start_web(port)
                await stack.start_worker()
                addresses.append(f"dashboard=http://{LOOPBACK}:{port}/")
            print("ready:", *addresses, flush=True)
            work = [stack.keep_running()]
            if demo:
                from stream_app.cli.demo_feed import feed_demo

                work.append(feed_demo(stack.settings))
            await asyncio.gather(*work)

    with suppress(KeyboardInterrupt):
        run(serve())


def worker() -> None:
    """Run a worker. Start more, anywhere, to share the boards among them."""
    from stream_app.app import app
    from stream_app.worker.process import run_worker

    run_worker(app)


def web() -> None:
    """Serve the dashboard and the read-only API."""
    from stream_app.settings import Settings
    from stream_app.web.server import serve

    with suppress(KeyboardInterrupt):
        run(serve(Settings()))
