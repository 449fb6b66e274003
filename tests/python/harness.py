"""Runs the built programs for the end-to-end tests.

CTest gives their paths in KERF_TEST_SERVER and KERF_TEST_SIM, and puts examples/python and the code that
flatc generates on PYTHONPATH.
"""

import base64
import ipaddress
import json
import os
import re
import signal
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 60  # Only a failing test waits this long.


def kerf() -> str:
    return os.environ["KERF_TEST_SERVER"]


def kerf_sim() -> str:
    return os.environ["KERF_TEST_SIM"]


def environment() -> dict[str, str]:
    """Ours, without what would configure a server or send a request to a proxy."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("KERF_", "AGONES_")) and not name.lower().endswith("_proxy")
    }


def run(*command: str | Path, seconds: float = PATIENCE_SECONDS) -> subprocess.CompletedProcess[str]:
    """Runs a program to its end, whatever its status, and keeps its output."""
    return subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=seconds)


def verdict_on(replay: Path, program: str | None = None) -> str:
    """What `replay verify` says. Its exit status would not do: that is 0 for an unfinished replay too."""
    return str(json.loads(run(program or kerf(), "replay", "verify", replay, "--json").stdout)["verdict"])


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def fetch(method: str, url: str, body: object = None, headers: dict[str, str] | None = None) -> Answer:
    """Sends bytes as they are, and anything else as JSON."""
    parts = urlsplit(url)
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    with closing(HTTPConnection(parts.netloc, timeout=PATIENCE_SECONDS)) as connection:
        connection.request(method, url.split(parts.netloc, 1)[1], data, headers or {})
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())


def address_in(token: str) -> str:
    """The first address in a connect token's clear part."""
    entry = base64.b64decode(token)[1093:]
    if entry[0] == 1:
        return f"{ipaddress.IPv4Address(entry[1:5])}:{int.from_bytes(entry[5:7], 'little')}"
    *groups, port = struct.unpack_from("<9H", entry, 1)
    return f"[{ipaddress.IPv6Address(struct.pack('>8H', *groups))}]:{port}"


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(0.02)


class Bots:
    """kerf-sim in the background, for the length of a `with` block or until `finish`."""

    def __init__(self, server: "Server", *flags: str) -> None:
        command = [kerf_sim(), "--server", server.url, "--duration", "0", "--json", "-", *flags]
        self.process = subprocess.Popen(
            command, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def finish(self) -> Any:
        """Ends the run, and gives its figures with its exit status as "status"."""
        self.process.send_signal(signal.SIGINT)
        out, _ = self.process.communicate(timeout=PATIENCE_SECONDS)
        return json.loads(out) | {"status": self.process.returncode}


class Server:
    """`kerf serve` on free loopback ports, for the length of a `with` block.

    `flags` are added to its command line. Unless the test has stopped it, the end of the block does, and
    fails if the stop is not clean. Pass the same `data_dir` and `listen` to start a server again.
    """

    def __init__(
        self,
        *flags: str,
        data_dir: Path | None = None,
        listen: str = "127.0.0.1:0",
        program: str | None = None,
        variables: dict[str, str] | None = None,
    ) -> None:
        # A busy or instrumented machine must not make a test's server look full.
        self._variables = environment() | {"KERF_MAX_LOAD": "100"} | (variables or {})
        self._stopped = False
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kerf-test-")))
            self.data_dir = data_dir or scratch / "data"
            self._log = scratch / "log"
            places = ["--listen", listen, "--admin-listen", "127.0.0.1:0", "--data-dir", str(self.data_dir)]
            with self._log.open("wb") as log:  # Unlike a pipe, a file never fills up and stalls the server.
                command = [program or kerf(), "serve", *places, *flags]
                self.process = subprocess.Popen(command, env=self._variables, stdout=log, stderr=log)
            stack.callback(self.process.wait)
            stack.callback(self.process.kill)
            self.url = self.wait_for(r"^listening on (http://\S+)\s")[1]
            self.admin_url = self.wait_for(r"^admin on (http://\S+)\s")[1]
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            if not self._stopped and (status := self.stop()) != 0:
                raise AssertionError(f"the server ended with status {status}:\n{self.output()}")

    def admin(self, method: str, path: str, body: object = None) -> "Answer":
        token = self._variables.get("KERF_ADMIN_TOKEN") or (self.data_dir / "admin-token").read_text().strip()
        return fetch(method, self.admin_url + path, body, {"Authorization": f"Bearer {token}"})

    def metrics(self) -> dict[str, float]:
        lines = fetch("GET", self.admin_url + "/metrics").body.decode().splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def output(self) -> str:
        """All that it has printed, on either stream."""
        return self._log.read_text(errors="replace")

    def wait_for(self, pattern: str) -> re.Match[str]:
        """Waits until its output has a match, with ^ and $ at each line."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            last_look = self.process.poll() is not None or time.monotonic() > deadline
            if found := re.search(pattern, self.output(), re.MULTILINE):
                return found
            if last_look:
                raise AssertionError(f"the server never printed {pattern!r}:\n{self.output()}")
            time.sleep(0.01)

    def stop(self, how: signal.Signals = signal.SIGINT) -> int:
        """Sends the signal, and gives the exit status."""
        self.process.send_signal(how)
        return self.await_exit()

    def await_exit(self) -> int:
        self._stopped = True
        return self.process.wait(PATIENCE_SECONDS)
