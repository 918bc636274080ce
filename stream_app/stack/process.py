"""A child process that logs to a file, and does not outlive its parent."""

import asyncio
import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reputation.errors import ReputationError

LOOPBACK = "127.0.0.1"
START_SECONDS, STOP_SECONDS = 300, 20
_PR_SET_PDEATHSIG = 1


@dataclass
class Process:
    name: str
    command: Sequence[str | Path]
    log: Path
    answers: Callable[[], Awaitable[bool]]
    """Whether it is ready for use."""
    environment: Mapping[str, str] = field(default_factory=dict)
    _child: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def pid(self) -> int:
        return self._child.pid if self._child else 0

    @property
    def exit_code(self) -> int | None:
        return self._child.poll() if self._child else None

    def launch(self) -> None:
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, **self.environment},
                start_new_session=True,  # Ctrl-C then reaches only the parent, which stops things in order.
                preexec_fn=_end_with_parent if sys.platform == "linux" else None,
            )

    async def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not await self.answers():
            if not self.running or time.monotonic() > deadline:
                raise ReputationError(f"{self.name} did not start: {self.last_words()}")
            await asyncio.sleep(0.05)

    async def start(self) -> None:
        self.launch()
        await self.wait_until_ready()

    def signal(self, number: signal.Signals) -> None:
        if self._child:
            self._child.send_signal(number)

    def stop(self, patience: float = STOP_SECONDS) -> None:
        if self._child:
            self._child.terminate()
            try:
                self._child.wait(patience)
            except subprocess.TimeoutExpired:
                self.kill()

    def kill(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()

    def last_words(self) -> str:
        """The log's last line that is not part of a stack trace."""
        lines = self.log.read_text(errors="replace").splitlines()
        return next((line for line in reversed(lines) if line[:1].strip()), "its log is empty")[:500]


def free_port(wanted: int = 0, purpose: str = "") -> int:
    """The wanted port or, for 0, any free one, which for a minute no other program is given by chance."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, wanted))
        except OSError as error:
            raise ReputationError(
                f"cannot use port {wanted} ({error.strerror}): choose another with {purpose}"
            ) from None
        # A connection that this end closes first leaves the port in TIME_WAIT, which servers may bind over.
        probe.listen()
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return int(probe.getsockname()[1])


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
