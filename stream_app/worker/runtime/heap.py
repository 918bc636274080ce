"""Gives memory back to the system."""

import ctypes
import gc

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def release() -> None:
    """After a large pass, or the end of a shard.

    Python collects cycles by counting objects, not the bytes in their arrays. And glibc keeps what a thread
    has freed, which after a pass is as much again as the board itself.
    """
    gc.collect()
    if _trim:
        _trim(0)
