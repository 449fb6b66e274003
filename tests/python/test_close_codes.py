"""Holds the list of WebSocket close codes in docs/protocol.md to the schema and to the server."""

import re
import socket
import unittest
from urllib.parse import urlsplit

from kerf.wire.GoodbyeReason import GoodbyeReason

from harness import PATIENCE_SECONDS, ROOT, Server

UPGRADE = (
    b"GET /v1/play HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
TEXT, BINARY, CLOSE = 0x81, 0x82, 0x88
NEVER_SENT = 1006


def documented():
    page = (ROOT / "docs/protocol.md").read_text()
    return {
        int(code): name for code, name in re.findall(r"^\| (\d{4}) \| `?([^|`]+)`? \|", page, re.MULTILINE)
    }


def frame(first, payload):
    """A client's frame, whose mask is all zeros."""
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
    return bytes([first]) + length + bytes(4) + payload


def close_code_after(server, sent):
    url = urlsplit(server.url)
    with (
        socket.create_connection((url.hostname, url.port), PATIENCE_SECONDS) as peer,
        peer.makefile("rb") as answer,
    ):
        peer.sendall(UPGRADE)
        while answer.readline().strip():
            pass
        peer.sendall(sent)
        while True:
            first, size = answer.read(2)
            payload = answer.read(int.from_bytes(answer.read(2)) if size == 126 else size)
            if first == CLOSE:
                return int.from_bytes(payload[:2])


def codes_closed_with_in_the_source():
    source = (ROOT / "server/net/websocket_frames.hpp").read_text()
    return {int(code) for code in re.findall(r"uint16_t k\w+ = (10\d\d);", source)}


class CloseCodes(unittest.TestCase):
    def test_each_goodbye_is_listed_with_its_code_and_name(self):
        goodbyes = {
            4000 + value: re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
            for name, value in vars(GoodbyeReason).items()
            if not name.startswith("_")
        }
        self.assertEqual({code: name for code, name in documented().items() if code >= 4000}, goodbyes)

    def test_the_standard_codes_listed_are_those_that_the_server_uses(self):
        provoked = {
            1000: frame(CLOSE, (1000).to_bytes(2)),
            1002: bytes([BINARY, 0]),
            1003: frame(TEXT, b"hello"),
            1007: frame(TEXT, b"\xff"),
            1009: frame(BINARY, bytes(16 * 1024 + 1)),
            4012: frame(BINARY, bytes(2048)),
        }
        with Server() as server:
            seen = [close_code_after(server, sent) for sent in provoked.values()]
        self.assertEqual(seen, list(provoked))
        used = {*seen, *codes_closed_with_in_the_source(), NEVER_SENT}
        self.assertEqual(
            {code for code in documented() if code < 4000}, {code for code in used if code < 4000}
        )
