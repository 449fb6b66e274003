// The envelope: what one WebSocket frame holds.
import { Builder } from "flatbuffers";

import type { BodyPose } from "./messages.js";
import { poseOf } from "./plain_reader.js";
import { ByteReader, CheckedBuffer, present, repeat } from "./readers.js";
import * as wire from "./wire.js";

const MAX_PAYLOAD_BYTES = 1200;
const ENVELOPE_BYTES = 84;
export const PACKET_CAPACITY = MAX_PAYLOAD_BYTES - ENVELOPE_BYTES;
export const NO_BYTES = new Uint8Array(0);

// All of a DensePacket before the length of its data.
const DENSE_ENVELOPE = [8, 0, 0, 0, 6, 0, 8, 0, 4, 0, 0, 0, 4, 0, 0, 0];
const HAS = { stream: 1, densePoses: 2, packedPoses: 4, ackBits: 8 };

export interface PoseBlock {
  /** It came in a dense packet, which has only the low 4 bits of the epoch and the low 8 of the check. */
  readonly brief: boolean;
  readonly dense: Uint8Array;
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

function readDensePacket(frame: Uint8Array): Packet {
  const fixed = (from: ByteReader, size: number) => from.bytes(size).reduceRight((high, byte) => high * 256 + byte, 0);
  const rest = new ByteReader(frame.subarray(DENSE_ENVELOPE.length));
  const data = new ByteReader(rest.bytes(fixed(rest, 4)));
  const flags = data.byte();
  const header = {
    sequence: fixed(data, 2),
    ack: fixed(data, 2),
    ackBits: flags & HAS.ackBits ? fixed(data, 4) : 0xffffffff,
    ackDelay: data.byte(),
    tick: data.varint(),
    streamAt: flags & HAS.stream ? data.varint() : 0,
    stream: flags & HAS.stream ? data.bytes(data.count()) : NO_BYTES,
    goodbye: null,
  };
  if ((flags & (HAS.densePoses | HAS.packedPoses)) === 0) return { ...header, poses: null };
  const check = data.byte();
  const block = data.bytes(data.left);
  const [dense, packed] = flags & HAS.densePoses ? [block, NO_BYTES] : [NO_BYTES, block];
  const poses = { brief: true, epoch: flags >> 4, check, dense, packed, plain: [], from: 0, to: 0 };
  return { ...header, poses: block.length > 0 ? poses : null };
}

/** It borrows from `frame`. Throws Malformed. */
export function readPacket(frame: Uint8Array): Packet {
  if (DENSE_ENVELOPE.every((byte, i) => frame[i] === byte)) return readDensePacket(frame);
  const flat = wire.Packet.getRootAsPacket(new CheckedBuffer(frame));
  const header = present(flat.header(), "a packet has no header");
  const goodbye = flat.goodbye();
  const poses: PoseBlock = {
    brief: false,
    dense: NO_BYTES,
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
