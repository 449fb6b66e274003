// Acks, the round trip, and a reliable stream each way. A WebSocket loses nothing, and dense poses count on
// that, but the packets are those of UDP.
import { type Envelope, NO_BYTES, PACKET_CAPACITY, writePacket } from "./packet.js";
import { StreamReceiver, type StreamRecord } from "./stream.js";
import { clamp, TICK_MS } from "./units.js";

/** Either end acknowledges stream bytes within this time. */
export const MAX_ACK_DELAY = 70;
const ACK_BITS = 32;
const SENT_PACKETS = 128;
const WINDOW = 16 * 1024;

/** Stream bytes that the server has not acknowledged. */
interface Chunk {
  readonly at: number;
  readonly bytes: Uint8Array;
  resendAt: number;
  tries: number;
}

function sequencesAhead(sequence: number, of: number): number {
  return ((sequence - of) << 16) >> 16;
}

export class Channel {
  roundTrip = 100;
  packetsAcknowledged = 0;
  private deviation = 10;
  private measured = false;

  private unsent: number[] = [];
  private unsentAt = 0;
  private readonly chunks = new Set<Chunk>();
  private readonly sent = new Map<number, { readonly at: number; readonly chunk: Chunk | undefined }>();
  private nextSequence = 0;

  private readonly receiver = new StreamReceiver();
  private newest = 0;
  private newestAt = 0;
  private receivedBits = 0;

  /** Queues whole records. */
  send(records: readonly number[]): void {
    this.unsent = this.unsent.concat(records);
  }

  /** Queues a record before all others. Nothing may have been written yet. */
  sendFirst(record: readonly number[]): void {
    this.unsent = record.concat(this.unsent);
  }

  /** It changes whenever more of the other end's stream is whole. */
  get streamReceived(): number {
    return this.receiver.whole;
  }

  /** When stream bytes are next due to leave. */
  get streamDueAt(): number {
    if (this.sendable() > 0) return -Infinity;
    return Math.min(...Array.from(this.chunks, (chunk) => chunk.resendAt));
  }

  /** The next packet: the acks, and whatever of the stream is due. */
  write(now: number): Uint8Array {
    const chunk = Array.from(this.chunks).find(({ resendAt }) => resendAt <= now) ?? this.nextChunk();
    if (chunk) {
      // Each try waits longer: behind a stalled TCP connection, copies only pile up.
      chunk.resendAt = now + (this.roundTrip + 4 * this.deviation + MAX_ACK_DELAY + TICK_MS) * ++chunk.tries;
    }
    const sequence = this.nextSequence;
    this.nextSequence = (sequence + 1) & 0xffff;
    this.sent.set(sequence, { at: now, chunk });
    this.sent.delete((sequence - SENT_PACKETS) & 0xffff);
    return writePacket({
      sequence,
      ack: this.newest,
      ackBits: this.receivedBits >>> 0,
      ackDelay: this.receivedBits === 0 ? 0 : clamp(Math.floor(now - this.newestAt), 0, 255),
      streamAt: (chunk?.at ?? 0) >>> 0,
      stream: chunk?.bytes ?? NO_BYTES,
    });
  }

  /** "ignored" is a repeat, too old to acknowledge, or beyond the stream's window. */
  receive(packet: Envelope, now: number): "ignored" | "in_turn" | "after_gap" {
    const first = this.receivedBits === 0;
    const ahead = first ? ACK_BITS : sequencesAhead(packet.sequence, this.newest);
    const fresh = ahead > 0 || (-ahead < ACK_BITS && ((this.receivedBits >>> -ahead) & 1) === 0);
    if (!fresh || !this.receiver.take(packet.streamAt, packet.stream)) return "ignored";
    if (ahead < 0) {
      this.receivedBits |= 1 << -ahead;
    } else {
      this.receivedBits = (ahead < ACK_BITS ? this.receivedBits << ahead : 0) | 1;
      [this.newest, this.newestAt] = [packet.sequence, now];
    }
    this.takeAcks(packet, now);
    return ahead > 1 && !first ? "after_gap" : "in_turn";
  }

  /** See StreamReceiver.records. */
  records(): StreamRecord[] {
    return this.receiver.records();
  }

  private sendable(): number {
    const oldest = this.chunks.values().next().value;
    return Math.min(this.unsent.length, PACKET_CAPACITY, (oldest?.at ?? this.unsentAt) + WINDOW - this.unsentAt);
  }

  private nextChunk(): Chunk | undefined {
    const size = this.sendable();
    if (size === 0) return undefined;
    const chunk = {
      at: this.unsentAt,
      bytes: Uint8Array.from(this.unsent.splice(0, size)),
      resendAt: 0,
      tries: 0,
    };
    this.unsentAt += size;
    this.chunks.add(chunk);
    return chunk;
  }

  private takeAcks({ ack, ackBits, ackDelay }: Envelope, now: number): void {
    for (const [sequence, { at, chunk }] of this.sent) {
      const behind = sequencesAhead(ack, sequence);
      if (behind < 0 || behind >= ACK_BITS || ((ackBits >>> behind) & 1) === 0) continue;
      this.sent.delete(sequence);
      ++this.packetsAcknowledged;
      if (chunk) this.chunks.delete(chunk);
      if (behind === 0 && ackDelay < 255) this.measure(Math.max(now - at - ackDelay, 0));
    }
  }

  private measure(roundTrip: number): void {
    if (this.measured) {
      this.deviation += (Math.abs(roundTrip - this.roundTrip) - this.deviation) / 4;
      this.roundTrip += (roundTrip - this.roundTrip) / 8;
    } else {
      [this.measured, this.roundTrip, this.deviation] = [true, roundTrip, roundTrip / 8];
    }
  }
}
