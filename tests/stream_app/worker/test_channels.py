import asyncio

import faust

from stream_app.worker.runtime.channels import BatchChannel


async def test_a_rebalance_of_fausts_consumer_neither_drops_nor_holds_up_a_batch():
    app = faust.App("channels")
    channel = BatchChannel(app, "events", maxsize=2)
    agent = aiter(channel)
    async with asyncio.timeout(5):
        await channel.put("before")
        app.flow_control.suspend()
        await channel.put("during")
        app.flow_control.clear()
        app.flow_control.resume()
        assert [await anext(agent), await anext(agent)] == ["before", "during"]
