// The envelope: what one WebSocket frame holds.
import { Builder } from "flatbuffers";

import type { BodyPose } from "./messages.js";
import { poseOf } from "./plain_reader.js";
import { CheckedBuffer, present, repeat } from "./readers.js";
import * as wire from "./wire.js";

const MAX_PAYLOAD_BYTES = 1200;
const ENVELOPE_BYTES = 84;
export const PACKET_CAPACITY = MAX_PAYLOAD_BYTES - ENVELOPE_BYTES;
export const NO_BYTES = new Uint8Array(0);

export interface PoseBlock {
  readonly epoch: number;
  readonly check: number;
  readonly packed: Uint8Array;
  readonly plain: readonly BodyPose[];
  /** The plain poses cover every id from here to `to`. */
  readonly from: number;
  readonly to: number;
}

/** The part of a packet that goes both ways. */
export interface Envelope {
  readonly sequence: number;
  readonly ack: number;
  readonly ackBits: number;
  readonly ackDelay: number;
  readonly streamAt: number;
  readonly stream: Uint8Array;
}

export interface Goodbye {
  readonly reason: number;
  readonly message: string;
}

export interface Packet extends Envelope {
  readonly tick: number;
  readonly poses: PoseBlock | null;
  readonly goodbye: Goodbye | null;
}

/** It borrows from `frame`. Throws Malformed. */
export function readPacket(frame: Uint8Array): Packet {
  const flat = wire.Packet.getRootAsPacket(new CheckedBuffer(frame));
  const header = present(flat.header(), "a packet has no header");
  const goodbye = flat.goodbye();
  const poses: PoseBlock = {
    epoch: header.epoch(),
    check: header.poseCheck(),
    packed: flat.packedPosesArray() ?? NO_BYTES,
    plain: repeat(flat.posesLength(), (i) => {
      const body = present(flat.poses(i), "a pose is missing");
      return { id: body.id(), ...poseOf(body.pose()) };
    }),
    from: flat.posesFrom(),
    to: flat.posesTo(),
  };
  return {
    sequence: header.sequence(),
    ack: header.ack(),
    ackBits: header.ackBits(),
    ackDelay: header.ackDelay(),
    tick: header.tick(),
    streamAt: flat.streamAt(),
    stream: flat.streamArray() ?? NO_BYTES,
    poses: poses.packed.length > 0 || poses.to > 0 ? poses : null,
    goodbye: goodbye && { reason: goodbye.reason(), message: goodbye.message() ?? "" },
  };
}

export function writePacket({ sequence, ack, ackBits, ackDelay, streamAt, stream }: Envelope): Uint8Array {
  const builder = new Builder(ENVELOPE_BYTES + stream.length + (-stream.length & 3));
  const vector = stream.length > 0 ? wire.Packet.createStreamVector(builder, stream) : 0;
  wire.Packet.startPacket(builder);
  wire.Packet.addHeader(
    builder,
    wire.Header.createHeader(builder, sequence, ack, ackBits, 0, ackDelay, 0, 0),
  );
  wire.Packet.addStreamAt(builder, streamAt);
  wire.Packet.addStream(builder, vector);
  builder.finish(wire.Packet.endPacket(builder));
  // A copy, since some runtimes' sockets send a view's whole buffer.
  return builder.asUint8Array().slice();
}
