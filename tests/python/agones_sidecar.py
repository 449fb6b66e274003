"""A strict stand-in for the REST interface of Agones's sidecar, and for the cluster behind it.

As in Agones, a change is queued and shows later, a newer state replaces a queued one, only the counter's own
route shows queued counts, and nothing leads out of a deletion. Unlike Agones, it refuses a wrong content
type, an unknown key and a 64-bit integer that is not a string. It keeps every refusal in `violations`.
"""

import copy
import json
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

QUEUE_SECONDS = 0.2
STATES = {"/ready": "RequestReady", "/allocate": "Allocated", "/shutdown": "Shutdown"}
COUNTERS = "/v1beta1/counters/"


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Queued:
    state: str = ""
    counters: dict[str, dict[str, int]] = field(default_factory=dict)


def counter_after(counter: dict[str, int], change: dict[str, int]) -> dict[str, int]:
    merged = counter | change
    return {"count": merged["count"] + merged.get("countDiff", 0), "capacity": merged["capacity"]}


def as_strings(counter: dict[str, int]) -> dict[str, str]:
    return {key: str(value) for key, value in counter.items()}


class Sidecar:
    """One GameServer of a Fleet's `template.spec`, for the length of a `with` block. Call `start`."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self.state = "Scheduled"
        self.address = "127.0.0.1"
        self.addresses = [{"type": "PodIP", "address": "127.0.0.1"}]
        self.labels = {"agones.dev/fleet": "kerf-1"}
        self.annotations: dict[str, str] = {}
        self.deleted = False
        self.counters: dict[str, dict[str, int]] = copy.deepcopy(spec.get("counters", {}))
        self.host_port = 7412
        self.port_names = [
            port["name"] + suffix
            for port in spec["ports"]
            for suffix in (["-tcp", "-udp"] if port.get("protocol") == "TCPUDP" else [""])
        ]

        self.frozen = False  # Nothing leaves the queue.
        self.trouble = ""  # For every call: "error", "garbage", "hang" or "down".
        self.patch_troubles: list[str] = []  # For the next changes of `rooms`: "answer lost" or "down".
        self.calls: Counter[str] = Counter()
        self.room_changes: list[dict[str, int]] = []
        self.violations: list[str] = []

        self._queued = Queued()
        self._changed = threading.Condition()
        self._closed = False
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), handler_for(self), bind_and_activate=False)
        self._http.server_bind()
        self.port = self._http.server_address[1]
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        self._http.server_activate()
        self._threads = [
            threading.Thread(target=self._http.serve_forever, args=[0.05]),
            threading.Thread(target=self._work),
        ]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        if self._threads:
            self._http.shutdown()
        for thread in self._threads:
            thread.join()
        self._http.server_close()

    def forget_queue(self) -> None:
        with self._changed:
            self._queued = Queued()

    def count(self, name: str) -> int:
        return self.counters[name]["count"]

    def allocate(self, spec: dict[str, Any]) -> dict[str, Any]:
        """Answers a GameServerAllocation with its status."""
        with self._changed:
            if self.deleted or not any(self._matches(selector) for selector in spec["selectors"]):
                return {"state": "UnAllocated"}
            self._enter("Allocated")
            for name, action in spec.get("counters", {}).items():
                sign = {"Increment": 1, "Decrement": -1}[action["action"]]
                self.counters[name]["count"] += sign * action["amount"]
            status = self.game_server()["status"]
            return {key: status[key] for key in ("state", "address", "addresses", "ports")} | {
                "gameServerName": "kerf-test"
            }

    def _matches(self, selector: dict[str, Any]) -> bool:
        return (
            selector.get("gameServerState", "Ready") == self.state
            and selector["matchLabels"].items() <= self.labels.items()
            and all(
                (self.labels.get(rule["key"]) in rule["values"])
                == {"In": True, "NotIn": False}[rule["operator"]]
                for rule in selector.get("matchExpressions", [])
            )
            and all(
                self.counters[name]["capacity"] - self.count(name) >= rule["minAvailable"]
                for name, rule in selector.get("counters", {}).items()
            )
        )

    def game_server(self) -> dict[str, Any]:
        return {
            "object_meta": {
                "name": "kerf-test",
                "namespace": "default",
                "generation": "1",
                "deletion_timestamp": "1700000000" if self.deleted else "0",
                "annotations": dict(self.annotations),
                "labels": dict(self.labels),
            },
            "spec": {"health": {"disabled": False, "period_seconds": 5, "failure_threshold": 3}},
            "status": {
                "state": self.state,
                "address": self.address,
                "addresses": list(self.addresses) if self.address else [],
                "ports": [{"name": name, "port": self.host_port} for name in self.port_names if self.address],
                "players": None,
                "counters": {name: as_strings(counter) for name, counter in self.counters.items()},
                "lists": {},
            },
        }

    def _enter(self, state: str) -> None:
        self.state = state
        if state == "Allocated":
            self.annotations["agones.dev/last-allocated"] = datetime.now(UTC).isoformat()

    def _counter(self, name: str) -> dict[str, int]:
        counter = counter_after(self.counters[name], self._queued.counters.get(name, {}))
        return counter | {"count": max(0, min(counter["count"], counter["capacity"]))}

    def _work(self) -> None:
        with self._changed:
            while not self._closed:
                self._changed.wait(QUEUE_SECONDS)
                if self.frozen:
                    continue
                if self.state == "RequestReady":
                    self.state = "Ready"
                if self._queued.state and not self.deleted and self.state not in ("Shutdown", "Unhealthy"):
                    self._enter(self._queued.state)
                self.counters = {name: self._counter(name) for name in self.counters}
                self._queued = Queued()

    def watch(self) -> Iterator[dict[str, Any]]:
        last = None
        while not self._closed:
            with self._changed:
                latest = self.game_server()
                if latest == last:
                    self._changed.wait(QUEUE_SECONDS / 4)
                    continue
            yield (last := latest)

    def hang(self) -> None:
        with self._changed:
            while self.trouble == "hang" and not self._closed:
                self._changed.wait(QUEUE_SECONDS)

    def answer(self, method: str, path: str, content_type: str | None, body: bytes) -> dict[str, Any]:
        is_counter = path.startswith(COUNTERS)
        if path not in (*STATES, "/health", "/gameserver") and not is_counter:
            raise RefusedError(404, "no such route")
        if method not in (["GET", "PATCH"] if is_counter else ["GET"] if path == "/gameserver" else ["POST"]):
            raise RefusedError(501, "wrong method")
        if content_type != "application/json":
            raise RefusedError(415, "wrong content type")
        try:
            fields = json.loads(body) if method != "GET" or body else {}
        except ValueError as error:
            raise RefusedError(400, "the body is not JSON") from error
        keys = {"count", "capacity", "countDiff"} if method == "PATCH" else set()
        if not isinstance(fields, dict) or fields.keys() - keys:
            raise RefusedError(400, "unknown key")
        with self._changed:
            self.calls[f"{method} {path}"] += 1
            if is_counter:
                return self._answer_counter(
                    path.removeprefix(COUNTERS), fields if method == "PATCH" else None
                )
            self._queued.state = STATES.get(path, self._queued.state)
            return self.game_server() if path == "/gameserver" else {}

    def _answer_counter(self, name: str, fields: dict[str, Any] | None) -> dict[str, str]:
        if name not in self.counters:
            raise RefusedError(500, f"counter not found: {name}")
        if fields is not None:
            if not all(isinstance(text, str) and re.fullmatch(r"-?\d+", text) for text in fields.values()):
                raise RefusedError(400, "a 64-bit integer is a string")
            change = {key: int(text) for key, text in fields.items()}
            if len(change) != 1 or change == {"countDiff": 0}:
                raise RefusedError(500, "one change at a time")
            earlier = self._queued.counters.get(name, {})
            diff = 0 if "count" in change else earlier.get("countDiff", 0) + change.get("countDiff", 0)
            merged = earlier | change | {"countDiff": diff}
            after = counter_after(self.counters[name], merged)
            if after["capacity"] < 0 or (
                "capacity" not in change and not 0 <= after["count"] <= after["capacity"]
            ):
                raise RefusedError(500, "out of range")
            self._queued.counters[name] = merged
            if name == "rooms":
                self.room_changes.append(change)
        return {"name": name} | as_strings(self._counter(name))


def handler_for(sidecar: Sidecar) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def serve(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.close_connection = True
            trouble = sidecar.trouble
            if sidecar.patch_troubles and (self.command, self.path) == ("PATCH", COUNTERS + "rooms"):
                trouble = sidecar.patch_troubles.pop(0)
            if trouble == "hang":
                sidecar.hang()
            elif trouble == "error":
                self.send(503, b'{"code":14,"message":"unavailable","details":[]}')
            elif trouble == "garbage":
                self.send(200, b'{"status":{"state":"Ready","ports":[{"port":[1]}]},"count":"\xff"}')
            elif (self.command, self.path) == ("GET", "/watch/gameserver"):
                self.stream()
            elif trouble != "down":
                self.carry_out(body, answers=trouble != "answer lost")

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve  # noqa: N815

        def carry_out(self, body: bytes, answers: bool) -> None:
            try:
                status, answer = (
                    200,
                    sidecar.answer(self.command, self.path, self.headers["Content-Type"], body),
                )
            except RefusedError as error:
                sidecar.violations.append(f"{self.command} {self.path} {body!r}: {error}")
                status, answer = error.status, {"code": 2, "message": str(error), "details": []}
            if answers:
                self.send(status, json.dumps(answer).encode())

        def send(self, status: int, *chunks: bytes) -> None:
            self.send_chunks(status, iter(chunks))

        def stream(self) -> None:
            self.send_chunks(200, (json.dumps({"result": each}).encode() + b"\n" for each in sidecar.watch()))

        def send_chunks(self, status: int, chunks: Iterator[bytes]) -> None:
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Transfer-Encoding", "chunked")
                self.end_headers()
                for chunk in chunks:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
                self.wfile.write(b"0\r\n\r\n")

        def log_message(self, *_: object) -> None:
            pass

    return Handler
