// A client's end of one connection, with no socket and no clock. It reads and writes WebSocket frames.
import { Channel, MAX_ACK_DELAY } from "./channel.js";
import { writeRecord } from "./message_writer.js";
import type { ClientMessage, StrokeResult } from "./messages.js";
import { Mirror } from "./mirror.js";
import { type Goodbye, type Packet, readPacket } from "./packet.js";
import { PlaybackClock } from "./playback_clock.js";
import { unlessMalformed } from "./readers.js";
import type { Denial, Encoding } from "./types.js";
import { TICK_MS, TICKS_PER_SNAPSHOT } from "./units.js";
import * as wire from "./wire.js";

const LARGE_PACKET_BYTES = 300;
const PLAIN_POSE_BYTES = 16;

function isLarge({ stream, poses }: Packet): boolean {
  const poseBytes = poses ? poses.dense.length + poses.packed.length + poses.plain.length * PLAIN_POSE_BYTES : 0;
  return stream.length + poseBytes >= LARGE_PACKET_BYTES;
}

/** A result, and where it stood in the stream: its stroke's pieces, if any, have ids up to this one. */
export interface StrokeAnswer extends StrokeResult {
  readonly newestFragment: number;
}

export class Session {
  readonly mirror = new Mirror();
  readonly clock = new PlaybackClock();
  readonly channel = new Channel();
  /** Set once the connection is over: the server's reason, or ours if its stream cannot be read. */
  goodbye: Goodbye | null = null;

  private denials: Denial[] = [];
  private hasHello = false;
  private ackAt = Infinity;
  private resyncedAt = 0;

  constructor(private readonly encoding: Encoding) {}

  /** Gives the results that came with it. A frame that is no packet is ignored. */
  receive(frame: Uint8Array, now: number): StrokeAnswer[] {
    const packet = unlessMalformed(() => readPacket(frame));
    this.goodbye ??= packet?.goodbye ?? null;
    if (!packet || this.goodbye) return [];
    const arrival = this.channel.receive(packet, now);
    if (arrival === "ignored") return [];

    this.clock.observe(packet.tick, now);
    const results = this.readStream();
    const follows = packet.poses && this.mirror.readPoses(packet.tick, packet.poses);
    if (follows !== null) this.clock.observeWait(follows, now);
    if (this.mirror.state === "desynced" && this.resyncedAt !== this.mirror.desyncs) {
      this.resyncedAt = this.mirror.desyncs;
      this.send({ kind: "resync" });
    }
    this.scheduleAck(packet, arrival === "after_gap" || isLarge(packet), now);
    return results;
  }

  /** It leaves with the next poll, once the server's Hello has come. */
  send(message: ClientMessage): void {
    this.channel.send(writeRecord(message));
  }

  /** When `poll` next has a frame, if nothing is received or sent before then. */
  get wakeAt(): number {
    return this.goodbye || !this.hasHello ? Infinity : Math.min(this.ackAt, this.channel.streamDueAt);
  }

  /** The next frame that is due. Call until there is none. */
  poll(now: number): Uint8Array | null {
    if (now < this.wakeAt) return null;
    this.ackAt = Infinity;
    return this.channel.write(now);
  }

  takeDenials(): Denial[] {
    return this.denials.splice(0);
  }

  private greet(offersDense: boolean): void {
    this.hasHello = true;
    const encoding = this.encoding === "dense" && !offersDense ? "packed" : this.encoding;
    this.channel.sendFirst(writeRecord({ kind: "choice", encoding }));
  }

  private readStream(): StrokeAnswer[] {
    const records = unlessMalformed(() => this.channel.records());
    if (!records) this.goodbye = { reason: wire.GoodbyeReason.BadMessage, message: "" };
    const results: StrokeAnswer[] = [];
    for (const record of records ?? []) {
      const message = this.mirror.read(record);
      if (message?.kind === "hello" && !this.hasHello) this.greet(message.offersDense);
      if (message?.kind === "denial") this.denials.push(message.denial);
      if (message?.kind === "result") results.push({ ...message, newestFragment: this.mirror.newestId });
    }
    return results;
  }

  // All clients acknowledge the same every second snapshot, so that the server encodes once for many. An ack
  // is delayed only when the next packet is about to trigger one: a hidden tab's timers may be a minute late.
  private scheduleAck({ poses, tick }: Packet, urgent: boolean, now: number): void {
    const waits = !urgent && poses !== null && tick % (2 * TICKS_PER_SNAPSHOT) !== 0;
    this.ackAt = Math.min(this.ackAt, waits ? now + MAX_ACK_DELAY - TICK_MS : now);
  }
}
