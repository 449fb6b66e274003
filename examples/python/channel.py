"""kerf's packets, in their simplest form: acks, and a reliable stream of messages each way."""

from collections.abc import Iterator

import flatbuffers
from kerf.wire.Header import HeaderT
from kerf.wire.Message import Message, MessageT
from kerf.wire.Packet import Packet, PacketT

CHUNK_BYTES = 1000  # With its envelope, within a payload's 1,200.


def serialise(root: MessageT | PacketT) -> bytes:
    builder = flatbuffers.Builder(256)
    builder.Finish(root.Pack(builder))
    return bytes(builder.Output())


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def ahead(value: int, of: int, bits: int) -> int:
    """How far one counter that wraps is ahead of another; negative if it is behind."""
    half = 1 << (bits - 1)
    return (value - of + half) % (2 * half) - half


class Channel:
    def __init__(self) -> None:
        self._sequence = 0
        self._ack = 0
        self._ack_bits = 0
        self._outgoing = b""  # Our stream, from the first byte that the server has not acknowledged.
        self._outgoing_at = 0
        self._chunk_ends: dict[int, int] = {}  # By the sequence of the packet that carried each chunk.
        self._incoming = bytearray()  # The server's stream, as far as it has no gap, less what was read.
        self._incoming_end = 0
        self._chunks: dict[int, bytes] = {}  # Chunks that arrived beyond a gap, by stream offset.

    def send(self, body_type: int, body: object) -> None:
        message = MessageT()
        message.bodyType, message.body = body_type, body
        data = serialise(message)
        self._outgoing += varint(2 * len(data)) + data

    def write(self) -> bytes:
        """The next payload. Each repeats what is not acknowledged yet, so no timer is needed."""
        packet = PacketT()
        packet.header = HeaderT()
        packet.header.sequence, packet.header.ack = self._sequence, self._ack
        packet.header.ackBits = self._ack_bits
        if chunk := self._outgoing[:CHUNK_BYTES]:
            packet.streamAt, packet.stream = self._outgoing_at % 2**32, list(chunk)
            self._chunk_ends[self._sequence] = self._outgoing_at + len(chunk)
        self._sequence = (self._sequence + 1) % 2**16
        return serialise(packet)

    def read(self, payload: bytes) -> PacketT | None:
        """Takes a packet's acks and stream. None for one that is not newer than all before it."""
        packet: PacketT = PacketT.InitFromObj(Packet.GetRootAs(payload))
        header = packet.header
        step = ahead(header.sequence, self._ack, 16) if self._ack_bits else 1
        if step <= 0:
            return None
        self._ack, self._ack_bits = header.sequence, (self._ack_bits << step | 1) % 2**32
        self._handle_acks(header)
        if packet.stream is not None:
            self._handle_chunk(packet.streamAt, bytes(packet.stream))
        return packet

    def messages(self) -> Iterator[MessageT]:
        """The messages that have arrived whole since the last call."""
        while True:
            prefix = 0
            for index, byte in enumerate(self._incoming):
                prefix |= (byte & 0x7F) << (7 * index)
                if byte < 0x80:
                    break
            else:
                return
            start, end = index + 1, index + 1 + prefix // 2
            if end > len(self._incoming):
                return
            body = bytes(self._incoming[start:end])
            del self._incoming[:end]
            if prefix % 2 == 0:  # Odd marks a packed record, which a plain client is not sent.
                yield MessageT.InitFromObj(Message.GetRootAs(body))

    def _handle_acks(self, header: HeaderT) -> None:
        acked = ((header.ack - bit) % 2**16 for bit in range(32) if header.ackBits >> bit & 1)
        end = max((self._chunk_ends.get(sequence, 0) for sequence in acked), default=0)
        if end > self._outgoing_at:
            self._outgoing, self._outgoing_at = self._outgoing[end - self._outgoing_at :], end
            self._chunk_ends = {sequence: at for sequence, at in self._chunk_ends.items() if at > end}

    def _handle_chunk(self, at: int, chunk: bytes) -> None:
        offset = self._incoming_end + ahead(at, self._incoming_end, 32)
        self._chunks[offset] = max(chunk, self._chunks.get(offset, b""), key=len)
        while self._chunks and (first := min(self._chunks)) <= self._incoming_end:
            unread = self._chunks.pop(first)[self._incoming_end - first :]
            self._incoming += unread
            self._incoming_end += len(unread)
