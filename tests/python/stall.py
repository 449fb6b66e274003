"""Halts one worker thread of a server that a test started, as a debugger would."""

import ctypes
import os
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Server, wait_until

PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT = 17, 0x4206, 0x4207
WAIT_FOR_THREADS = 0x40000000


def ptrace(request: int, thread: int) -> bool:
    return bool(ctypes.CDLL(None).ptrace(request, thread, None, None) == 0)


@contextmanager
def stalled_worker(server: Server) -> Iterator[None]:
    def workers() -> list[int]:
        threads = Path(f"/proc/{server.process.pid}/task").iterdir()
        return [int(thread.name) for thread in threads if (thread / "comm").read_text() == "kerf-worker\n"]

    wait_until(workers, "a worker")
    worker = workers()[0]
    if not ptrace(PTRACE_SEIZE, worker):
        raise unittest.SkipTest("this system lets no process debug its child")
    ptrace(PTRACE_INTERRUPT, worker)
    os.waitpid(worker, WAIT_FOR_THREADS)
    try:
        yield
    finally:
        ptrace(PTRACE_DETACH, worker)
