"""The client's side of netcode 1.03: an encrypted connection over UDP, opened with a connect token."""

import os
import socket
import struct
import time
from enum import IntEnum
from ipaddress import ip_address

from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt as decrypt
from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_encrypt as encrypt
from nacl.exceptions import CryptoError

VERSION = b"NETCODE 1.03\0"
TOKEN_BYTES = 2048
REPEAT_SECONDS = 0.1  # Between handshake packets, and between keep-alives.
REPLAY_WINDOW = 256


class Kind(IntEnum):
    DENIED = 1
    CHALLENGE = 2
    RESPONSE = 3
    KEEP_ALIVE = 4
    PAYLOAD = 5
    DISCONNECT = 6


class Token:
    """The part of a connect token that a client can read. kerf lists one address in it."""

    def __init__(self, data: bytes) -> None:
        if len(data) != TOKEN_BYTES or not data.startswith(VERSION):
            raise ConnectionError("the token is not one of netcode 1.03")
        self.version_and_protocol = data[:21]
        self.expiry_and_sealed_part = data[29:1085]
        self.timeout, count = struct.unpack_from("<iI", data, 1085)
        self.addresses: list[tuple[socket.AddressFamily, str, int]] = []
        at = 1093
        for _ in range(count):
            if data[at] == 1:
                *octets, port = struct.unpack_from("<4BH", data, at + 1)
                self.addresses.append((socket.AF_INET, ".".join(map(str, octets)), port))
                at += 7
            else:
                *groups, port = struct.unpack_from("<9H", data, at + 1)
                self.addresses.append((socket.AF_INET6, ":".join(f"{group:x}" for group in groups), port))
                at += 19
        self.key_up, self.key_down = data[at : at + 32], data[at + 32 : at + 64]


class Connection:
    """Connects when it is made. Raises ConnectionError once the server denies, leaves or falls silent."""

    def __init__(self, token: bytes) -> None:
        self._token = Token(token)
        family, host, port = self._token.addresses[0]
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._salt = os.urandom(8)
        self._server_nonce = b""
        self._sequence = 0
        self._seen = [-1] * REPLAY_WINDOW
        self._received_at = self._sent_at = time.monotonic()
        try:
            self._socket.connect((host, port))
            self._handshake()
        except OSError as error:
            self._socket.close()
            if self._server_nonce:  # It did answer.
                raise
            address = f"[{ip_address(host)}]:{port}" if family == socket.AF_INET6 else f"{host}:{port}"
            cause = f" ({error.strerror})" if error.strerror else ""
            raise ConnectionError(
                f"got a token, but no UDP answer from {address}{cause}: check the server's --public-address, "
                f"and that UDP port {port} is open in each firewall, and published from its container"
            ) from None

    def send(self, payload: bytes) -> None:
        self._send(Kind.PAYLOAD, payload)

    def receive(self, seconds: float) -> bytes | None:
        """The next payload, if one comes in time. Call it often: it also keeps the connection alive."""
        if time.monotonic() - self._sent_at >= REPEAT_SECONDS:
            self._send(Kind.KEEP_ALIVE, bytes(8))
        return self._wait_for(Kind.PAYLOAD, seconds)

    def close(self) -> None:
        with self._socket:
            try:
                for _ in range(10):
                    self._send(Kind.DISCONNECT, b"")
            except ConnectionRefusedError:
                return  # The server has gone already.

    def _handshake(self) -> None:
        request = b"\0" + self._token.version_and_protocol + self._token.expiry_and_sealed_part + self._salt
        challenge = accepted = None
        while challenge is None:
            self._socket.send(request)
            challenge = self._wait_for(Kind.CHALLENGE, REPEAT_SECONDS)
        while accepted is None:
            self._send(Kind.RESPONSE, challenge)
            accepted = self._wait_for(Kind.KEEP_ALIVE, REPEAT_SECONDS)

    # netcode derives a packet key with HChaCha20 from the salt and the server's nonce, and seals with
    # ChaCha20-Poly1305 under the sequence. Those two steps together are XChaCha20-Poly1305.
    def _nonce(self, server_nonce: bytes, sequence: int) -> bytes:
        return self._salt + server_nonce + sequence.to_bytes(8, "little")

    def _send(self, kind: Kind, body: bytes) -> None:
        size = max(1, (self._sequence.bit_length() + 7) // 8)
        prefix = bytes([size << 4 | kind])
        nonce = self._nonce(self._server_nonce, self._sequence)
        sealed = encrypt(body, self._token.version_and_protocol + prefix, nonce, self._token.key_up)
        datagram = prefix + self._sequence.to_bytes(size, "little") + sealed
        self._sequence += 1
        self._sent_at = time.monotonic()
        self._socket.send(datagram)

    def _wait_for(self, wanted: Kind, seconds: float) -> bytes | None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._socket.settimeout(left)
            try:
                kind, body = self._open(self._socket.recv(2048))
            except TimeoutError:
                break
            if kind == wanted:
                return body
            if kind == Kind.DISCONNECT:
                raise ConnectionError("the server closed the connection")
            if kind == Kind.DENIED and wanted != Kind.PAYLOAD:
                raise ConnectionError("the server is full")
        if 0 < self._token.timeout < time.monotonic() - self._received_at:
            raise ConnectionError("the server does not answer")
        return None

    def _open(self, datagram: bytes) -> tuple[int | None, bytes]:
        """A datagram's kind and body. The kind is None for one that is damaged, forged or a repeat."""
        if len(datagram) < 18 or not 1 <= datagram[0] >> 4 <= 8:
            return None, b""
        size, kind = divmod(datagram[0], 16)
        sequence = int.from_bytes(datagram[1 : 1 + size], "little")
        of_handshake = kind in (Kind.DENIED, Kind.CHALLENGE)
        start = 1 + size + (8 if of_handshake else 0)
        stated_nonce = datagram[1 + size : start]
        server_nonce = self._server_nonce or stated_nonce
        stale = (
            self._seen[sequence % REPLAY_WINDOW] >= sequence or sequence <= max(self._seen) - REPLAY_WINDOW
        )
        if not server_nonce or len(datagram) < start + 16 or (stale and not of_handshake):
            return None, b""
        associated = self._token.version_and_protocol + datagram[:1] + stated_nonce
        try:
            body = decrypt(
                datagram[start:], associated, self._nonce(server_nonce, sequence), self._token.key_down
            )
        except CryptoError:
            return None, b""
        self._server_nonce = server_nonce
        if not of_handshake:
            self._seen[sequence % REPLAY_WINDOW] = sequence
            self._received_at = time.monotonic()
        return kind, body
