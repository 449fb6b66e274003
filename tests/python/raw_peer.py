"""A netcode peer that sends what a test tells it to, one datagram at a time."""

import base64
import os
import socket
from collections.abc import Iterator
from typing import Self

from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt as decrypt
from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_encrypt as encrypt

from harness import PATIENCE_SECONDS, Server, fetch
from netcode import Kind, Token


def socket_to(server: Server) -> socket.socket:
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.settimeout(PATIENCE_SECONDS)
    udp.connect(("127.0.0.1", int(server.url.rsplit(":", 1)[1])))
    return udp


def waiting_in(udp: socket.socket) -> Iterator[bytes]:
    """The datagrams that have come by now."""
    udp.setblocking(False)
    try:
        while True:
            yield udp.recv(2048)
    except BlockingIOError:
        udp.settimeout(PATIENCE_SECONDS)


class RawPeer:
    """Has a seat and a socket, for the length of a `with` block."""

    def __init__(self, server: Server, **join: str) -> None:
        self.ticket = fetch("POST", server.url + "/v1/join", {"name": "raw"} | join).json
        self.socket = socket_to(server)
        self.sent: list[bytes] = []
        self._token = Token(base64.b64decode(self.ticket["token"]))
        self._salt = os.urandom(8)
        self._server_nonce = b""
        self._sequence = 0
        self.request = (
            b"\0" + self._token.version_and_protocol + self._token.expiry_and_sealed_part + self._salt
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def send(self, datagram: bytes) -> None:
        self.sent.append(datagram)
        self.socket.send(datagram)

    def seal(self, kind: int, body: bytes) -> bytes:
        self._sequence += 1
        prefix, sequence = bytes([0x80 | kind]), self._sequence.to_bytes(8, "little")
        nonce = self._salt + self._server_nonce + sequence
        return (
            prefix
            + sequence
            + encrypt(body, self._token.version_and_protocol + prefix, nonce, self._token.key_up)
        )

    def open(self, datagram: bytes) -> tuple[Kind, bytes]:
        size, kind = divmod(datagram[0], 16)
        start = 1 + size + (8 if kind == Kind.CHALLENGE else 0)
        stated_nonce = datagram[1 + size : start]
        self._server_nonce = stated_nonce or self._server_nonce
        nonce = self._salt + self._server_nonce + datagram[1 : 1 + size].ljust(8, b"\0")
        associated = self._token.version_and_protocol + datagram[:1] + stated_nonce
        return Kind(kind), decrypt(datagram[start:], associated, nonce, self._token.key_down)

    def challenge(self) -> bytes:
        self.send(self.request)
        return self.open(self.socket.recv(2048))[1]

    def connect(self) -> None:
        self.send(self.seal(Kind.RESPONSE, self.challenge()))
        self.socket.recv(2048)
