// Readers of varints, bits and FlatBuffers. Each throws Malformed when it is asked for what is not there.
import { ByteBuffer } from "flatbuffers";

import { textOf } from "./text.js";

export class Malformed extends Error {}

export function unzigzag(value: number): number {
  return (value >>> 1) ^ -(value & 1);
}

export function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}

export class ByteReader {
  private at = 0;

  constructor(private readonly source: Uint8Array) {}

  get left(): number {
    return this.source.length - this.at;
  }

  bytes(count: number): Uint8Array {
    if (count > this.left) throw new Malformed("a record ends early");
    return this.source.subarray(this.at, (this.at += count));
  }

  byte(): number {
    const byte = this.source[this.at++];
    if (byte === undefined) throw new Malformed("a record ends early");
    return byte;
  }

  varint(most = 0xffffffff): number {
    let value = 0;
    for (let scale = 1; scale <= 2 ** 28; scale *= 128) {
      const next = this.byte();
      value += (next & 0x7f) * scale;
      if (value > most) break;
      if (next < 0x80) return value;
    }
    throw new Malformed("a number is out of range");
  }

  signed(): number {
    return unzigzag(this.varint());
  }

  /** The length of a list whose items take a byte or more each. */
  count(): number {
    return this.varint(this.left);
  }
}

/** Bits fill each byte from its low end. */
export class BitReader {
  private at = 0;

  constructor(private readonly source: Uint8Array) {}

  get left(): number {
    return this.source.length * 8 - this.at;
  }

  flag(): boolean {
    return this.bits(1) === 1;
  }

  /** At most 30. */
  bits(count: number): number {
    const value = this.peek() & ((1 << count) - 1);
    this.at += count;
    if (this.at > this.source.length * 8) throw new Malformed("the bits end early");
    return value;
  }

  golomb(order: number): number {
    const ahead = this.peek();
    const zeros = ahead === 0 ? 32 : 31 - Math.clz32(ahead & -ahead);
    const lowBits = zeros + order;
    if (lowBits > 27) throw new Malformed("a code is too long");
    this.at += zeros + 1;
    return this.bits(lowBits) + (1 << lowBits) - (1 << order);
  }

  /** As golomb, for any value of 32 bits. */
  number(order: number): number {
    let lowBits = order;
    while (!this.flag()) if (++lowBits > 32) throw new Malformed("a code is too long");
    const low = this.bits(Math.min(lowBits, 16)) + this.bits(Math.max(lowBits - 16, 0)) * 0x10000;
    const value = low + 2 ** lowBits - 2 ** order;
    if (value > 0xffffffff) throw new Malformed("a number is out of range");
    return value;
  }

  wide(): number {
    return ((this.golomb(0) << 24) + this.golomb(1)) >>> 0;
  }

  private peek(): number {
    const first = this.at >>> 3;
    const shift = this.at & 7;
    let word = (this.source[first] ?? 0) >>> shift;
    for (let i = 1; i * 8 - shift < 32; ++i) word |= (this.source[first + i] ?? 0) << (i * 8 - shift);
    return word;
  }
}

/** FlatBuffers has no verifier for JavaScript, so this checks the bounds of each read instead. */
export class CheckedBuffer extends ByteBuffer {
  // Tables may share their children, so a short buffer could expand into a huge message.
  private readsLeft = 256 + 16 * this.capacity();

  override readUint8(offset: number): number {
    return super.readUint8(this.checked(offset, 1));
  }

  override readUint16(offset: number): number {
    return super.readUint16(this.checked(offset, 2));
  }

  override readInt32(offset: number): number {
    return super.readInt32(this.checked(offset, 4));
  }

  override __vector_len(offset: number): number {
    const length = super.__vector_len(offset) >>> 0;
    this.checked(this.__vector(offset), length);
    return length;
  }

  override __string(offset: number): string {
    const start = this.__vector(offset);
    return textOf(this.bytes().subarray(start, start + this.__vector_len(offset)));
  }

  private checked(offset: number, size: number): number {
    if (offset < 0 || offset + size > this.capacity())
      throw new Malformed("a FlatBuffer points outside itself");
    this.readsLeft -= 1 + (size >>> 2);
    if (this.readsLeft < 0) throw new Malformed("a FlatBuffer repeats itself");
    return offset;
  }
}

export function present<Value>(value: Value | null | undefined, complaint: string): Value {
  if (value === null || value === undefined) throw new Malformed(complaint);
  return value;
}

/** Returns null instead of throwing Malformed. */
export function unlessMalformed<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof Malformed) return null;
    throw error;
  }
}

export function repeat<Item>(count: number, read: (index: number) => Item): Item[] {
  const items: Item[] = [];
  for (let i = 0; i < count; ++i) items.push(read(i));
  return items;
}
