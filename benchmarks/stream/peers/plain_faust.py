"""Faust used as its manual shows, one event at a time: a running mean in a Table, or decoding alone."""

import asyncio
import sys

import faust
import uvloop

kafka, prefix, job = sys.argv[1:]


async def main():
    app = faust.App(
        prefix,
        broker=f"kafka://{kafka}",
        web_enabled=False,
        broker_session_timeout=300,
        broker_rebalance_timeout=300,
        broker_request_timeout=310,
        broker_max_poll_records=4096,
        producer_linger=0.005,
        loop=asyncio.get_running_loop(),
    )
    events, live = app.topic(f"{prefix}.events"), app.topic(f"{prefix}.live")

    if job == "tables":
        sums = app.Table("sums", default=lambda: (0, 0.0))

        @app.agent(events)
        async def running_mean(ratings):
            async for rating in ratings:
                count, total = sums[item := rating["item"]]
                count, total = sums[item] = count + 1, total + rating["value"]
                await live.send(key=item, value={"item": item, "count": count, "mean": total / count})

    else:

        @app.agent(events)
        async def decode(ratings):
            async for rating in ratings:
                if rating["rater"] == "marker":  # Only so that the benchmark can tell when it has finished.
                    await live.send(key=rating["item"], value=rating)

    await app.start()
    await app.wait_until_stopped()


uvloop.run(main())
