"""Stand-ins for the clock and for an output topic, so that publishing can be tested with no servers."""

import asyncio


class Clock:
    """Takes the place of the module `time`, and moves only when it is told to."""

    def __init__(self):
        self.now = 1000.0

    def time(self):
        return self.now

    monotonic = time


class RecordedOutput:
    """Takes the place of an `OutputPartition`."""

    def __init__(self):
        self.sends, self._sequence = [], 0

    def next_version(self):
        self._sequence += 1
        return 1, self._sequence

    async def publish(self, version, keys, updates):
        self.sends.append({key[1:]: update for key, update in zip(keys, updates, strict=True)})
        await asyncio.sleep(0)

    def take(self):
        """The latest update of each subject and id since this was last called."""
        sends, self.sends = self.sends, []
        return {key: update for send in sends for key, update in send.items()}
