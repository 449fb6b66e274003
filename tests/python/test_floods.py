"""What strangers can send to a real server, and that its players do not notice."""

import json
import os
import random
import re
import resource
import socket
import unittest
from collections import Counter
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from unittest import mock

from kerf.wire.Body import Body
from kerf.wire.Choice import ChoiceT
from kerf.wire.Header import HeaderT
from kerf.wire.Message import MessageT
from kerf.wire.Packet import PacketT
from kerf.wire.Point import PointT
from kerf.wire.Stroke import StrokeT

from channel import serialise, varint
from harness import PATIENCE_SECONDS, Bots, Server, fetch, kerf, wait_until
from netcode import Kind
from raw_peer import RawPeer, socket_to, waiting_in

CUTS = 'kerf_strokes_total{outcome="cut"}'
MAX_ROOMS = 6


def dropped(server, reason=""):
    prefix = f'kerf_datagrams_dropped_total{{reason="{reason}'
    return sum(count for name, count in server.metrics().items() if name.startswith(prefix))


def resident_megabytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


def allowed_growth_megabytes():
    """A leak of 48 bytes for each datagram exceeds 3. A sanitizer's allocator needs more slack."""
    return 10 if re.search(b"__[at]san_init", Path(kerf()).read_bytes()) else 3


def record_of(body):
    return varint(2 * len(body)) + body


def message_of(body_type, body):
    message = MessageT()
    message.bodyType, message.body = body_type, body
    return serialise(message)


class Floods(unittest.TestCase):
    def setUp(self):
        self.rng = random.Random(1)
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        # AddressSanitizer would hold on to what is freed, which looks like growth.
        options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0:malloc_context_size=0"
        self.enterContext(mock.patch.dict(os.environ, ASAN_OPTIONS=options))

    def damaged(self, data):
        changed = bytearray(data)
        for _ in range(self.rng.randint(1, 3)):
            changed[self.rng.randrange(len(changed))] ^= self.rng.randint(1, 255)
        return bytes(changed)

    def send_datagrams(self, server, room, count):
        """Junk, forgeries and replays, from a connection's own address and from strangers'."""
        with ExitStack() as stack:
            peer = stack.enter_context(RawPeer(server, room=room, role="spectator"))
            peer.connect()
            for _ in range(20):
                peer.send(peer.seal(Kind.KEEP_ALIVE, bytes(8)))
            sockets = [peer.socket] * 8 + [stack.enter_context(socket_to(server)) for _ in range(32)]
            junk = [self.rng.randbytes(self.rng.randint(1, 1300)) for _ in range(500)]
            datagrams = junk + [self.damaged(each) for each in peer.sent * 20] + peer.sent * 20
            goal = dropped(server) + count

            def burst():
                for datagram in self.rng.choices(datagrams, k=4000):
                    self.rng.choice(sockets).send(datagram)
                return dropped(server) >= goal

            wait_until(burst, f"{count} datagrams to be dropped")

    def send_garbage(self, server, room):
        """A player's sealed payloads: no packets, then bad messages and wild strokes, then a bad length."""
        choice, stroke = ChoiceT(), StrokeT()
        choice.version, stroke.epoch, stroke.points = 1, 1, [PointT() for _ in range(4)]
        for point in stroke.points:
            point.x, point.y = self.rng.randint(-(2**19), 2**19), self.rng.randint(0, 2**19)
        sound = message_of(Body.Stroke, stroke)
        chunks = [record_of(message_of(Body.Choice, choice))]
        chunks += [b"".join(record_of(self.damaged(sound)) for _ in range(10)) for _ in range(12)]
        payloads = [self.rng.randbytes(self.rng.randint(1, 1200)) for _ in range(20)]
        packet, offset = PacketT(), 0
        packet.header = HeaderT()
        for packet.header.sequence, chunk in enumerate([*chunks, b"\xff" * 8]):
            packet.streamAt, packet.stream = offset, list(chunk)
            payloads.append(serialise(packet))
            offset += len(chunk)

        goodbyes = 'kerf_goodbyes_total{reason="bad_message"}'
        before = server.metrics()[goodbyes]
        # It is kicked at the end, and that name may not come back.
        with RawPeer(server, room=room, name=f"garbage {os.urandom(4).hex()}") as peer:
            peer.connect()

            def is_disconnected():
                for payload in payloads:
                    peer.send(peer.seal(Kind.PAYLOAD, payload))
                return server.metrics()[goodbyes] > before

            wait_until(is_disconnected, "the garbage to end its own connection")
        server.admin("DELETE", f"/v1/admin/rooms/{room}/players/{peer.ticket['player']}")

    def join_often(self, server, addresses):
        """One join for each address, as a proxy passes it on; or from loopback itself, for None."""
        statuses = Counter()
        with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=PATIENCE_SECONDS)) as http:
            for address in addresses:
                headers = {"X-Forwarded-For": address} if address else {}
                http.request(
                    "POST", "/v1/join", json.dumps({"name": "flood", "arena": "quarry"}).encode(), headers
                )
                response = http.getresponse()
                response.read()
                statuses[response.status] += 1
        return statuses

    def hold_connections(self, server, stack):
        """A thousand that say nothing, or half of a request."""
        port = int(server.url.rsplit(":", 1)[1])

        def has_a_thousand():
            missing = 1000 - int(server.metrics()["kerf_http_connections"])
            for number in range(min(missing, 200)):
                stack.enter_context(socket.create_connection(("127.0.0.1", port))).send(
                    b"GET /v1" * (number % 2)
                )
            return missing <= 0

        wait_until(has_a_thousand, "a thousand connections")

    def wave(self, server, room, datagrams, joins):
        with ExitStack() as stack:
            self.hold_connections(server, stack)
            self.send_garbage(server, room)
            self.send_datagrams(server, room, datagrams)
            strangers = [f"2001:db8:{self.rng.getrandbits(16):x}:{number:x}::1" for number in range(joins)]
            self.assertLessEqual(set(self.join_often(server, [None] * joins + strangers)), {200, 503})
            self.assertEqual(fetch("GET", server.url + "/v1/arenas").status, 200)
        wait_until(lambda: server.metrics()["kerf_http_connections"] < 10, "the connections to close")

    def await_digest(self, server, room):
        """Only a digest that comes after the floods can show what they did. There is one every 60 ticks."""

        def tick():
            return server.admin("GET", f"/v1/admin/rooms/{room}").json["tick"]

        before = tick()
        wait_until(lambda: abs(tick() - before) > 90, "a digest")  # A new round counts from 0.

    def withstand(self, threads):
        flags = "--threads", threads, "--max-rooms", str(MAX_ROOMS)
        with Server(*flags) as server, Bots(server, "--clients", "6") as bots:
            wait_until(lambda: server.metrics()[CUTS] > 0 and server.metrics()["kerf_players"] == 6, "play")
            room = fetch("GET", server.url + "/v1/rooms").json["rooms"][0]["room"]
            # The first wave lets every buffer and table come to its working size.
            self.wave(server, room, 10_000, 200)
            settled = resident_megabytes(server)
            self.wave(server, room, 100_000, 1500)
            self.assertLess(resident_megabytes(server) - settled, allowed_growth_megabytes())

            self.assertLessEqual(server.metrics()["kerf_rooms"], MAX_ROOMS)
            for reason in (
                "malformed",
                "unknown_sender",
                "replayed",
                "forged",
                "token_invalid",
                "not_a_packet",
            ):
                self.assertGreater(dropped(server, reason), 0, reason)
            metrics = server.metrics()
            self.assertGreater(metrics["kerf_bad_messages_total"], 2)
            self.assertEqual(metrics["kerf_room_failures_total"], 0)
            wait_until(lambda: server.metrics()[CUTS] > metrics[CUTS] + 2, "play to go on")
            self.await_digest(server, room)
            figures = bots.finish()
        self.assertEqual(
            [figures[key] for key in ("status", "desyncs", "disconnects", "rejoins")], [0, 0, 0, 0]
        )
        self.assertEqual(figures["strokes_answered"], figures["strokes_sent"])
        self.assertGreater(figures["digests_checked"], 6)

    def test_a_match_on_the_fronts_own_thread_goes_on(self):
        self.withstand("1")

    def test_a_match_on_a_worker_goes_on(self):
        self.withstand("2")

    def test_one_address_is_held_to_its_rate_of_joins_and_no_other_is(self):
        with Server("--exempt", "198.51.100.0/24") as server:
            statuses = self.join_often(server, ["192.0.2.1"] * 190)
            self.assertGreaterEqual(statuses[200] + statuses[503], 64)
            self.assertGreater(statuses[429], 0)
            self.assertNotIn(429, self.join_often(server, ["192.0.2.2"] + ["198.51.100.1"] * 300))

    def test_a_stranger_cannot_send_enough_json_to_be_slow_to_read(self):
        with Server() as server:
            body = b'{"name":"a"}'.ljust(4096)
            self.assertEqual(fetch("POST", server.url + "/v1/join", body).status, 200)
            self.assertEqual(fetch("POST", server.url + "/v1/join", body + b" ").status, 413)


class UnprovenAddresses(unittest.TestCase):
    """An address is proven once it has answered a challenge. Until then it may be a forger's victim."""

    def setUp(self):
        self.server = self.enterContext(Server("--threads", "1"))  # Two could read out of order.
        self.witness = self.enterContext(RawPeer(self.server))
        self.peer = self.enterContext(RawPeer(self.server))

    def answers_to(self, datagrams, udp=None):
        """The server reads in order, so once the witness has its answer, these have had theirs."""
        udp = udp or self.peer.socket
        answers = []
        for at in range(0, len(datagrams), 32):  # Few enough for any receive buffer.
            for datagram in datagrams[at : at + 32]:
                udp.send(datagram)
            self.witness.challenge()
            answers += waiting_in(udp)
        return answers

    def test_a_request_gets_one_smaller_answer_and_nothing_later(self):
        for _ in range(3):
            [challenge] = self.answers_to([self.peer.request])
            self.assertLess(len(challenge) * 3, len(self.peer.request))
        ticks = self.server.metrics()["kerf_ticks_total"]
        wait_until(lambda: self.server.metrics()["kerf_ticks_total"] > ticks + 30, "the room to tick")
        self.assertEqual(list(waiting_in(self.peer.socket)), [])

    def test_no_other_packet_gets_any(self):
        request = self.peer.request
        sizes = 0, 17, 25, 324, 1085, 1224
        unsealed = [bytes([prefix]) + bytes(size) for prefix in range(256) for size in sizes]
        unsealed += [b"", request + b"\0"] + [request[:size] for size in range(1, len(request), 31)]
        self.assertEqual(self.answers_to(unsealed), [])

        # Now with a handshake under way, and with its keys.
        challenge = self.peer.challenge()
        bodies = b"", bytes(8), bytes(len(challenge)), bytes(1200)
        sealed = [
            self.peer.seal(kind, body) for kind in range(16) for body in bodies if kind != Kind.DISCONNECT
        ]
        self.assertEqual(self.answers_to(unsealed + sealed), [])
        response = self.peer.seal(Kind.RESPONSE, challenge)
        with socket_to(self.server) as elsewhere:
            self.assertEqual(self.answers_to([request, response], elsewhere), [])
        self.assertEqual(self.answers_to([self.peer.seal(Kind.DISCONNECT, b""), response, request]), [])
