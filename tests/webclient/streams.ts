// The recorded connections in tests/data/recorded: each frame after its length in 4 little-endian bytes.
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The limits that the first release had, and did not send with its scenery. */
export const FIRST_RELEASE_LIMITS = {
  maxLength: 64,
  strokesPerSecond: 10,
  maxSwipeTime: 5000,
  maxSwipePause: 750,
  bladeStamina: 0,
  bladeRecovery: 0,
};

export function setting(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`${name} is not set: run this through ctest`);
  return value;
}

export function dataPath(...steps: string[]): string {
  return join(setting("KERF_TEST_DATA"), ...steps);
}

export function recordedFrames(name: string): Uint8Array[] {
  const all = readFileSync(dataPath("recorded", `${name}.frames`));
  const frames: Uint8Array[] = [];
  for (let at = 0; at < all.length; at += 4 + all.readUInt32LE(at)) {
    frames.push(new Uint8Array(all.subarray(at + 4, at + 4 + all.readUInt32LE(at))));
  }
  return frames;
}

export function joinFrames(frames: readonly Uint8Array[]): Uint8Array {
  const prefixed = frames.flatMap((frame) => [new Uint8Array(Uint32Array.of(frame.length).buffer), frame]);
  return new Uint8Array(Buffer.concat(prefixed));
}

/** Numbers from 0 to below `limit`, the same for each seed. */
export function lottery(seed: number): (limit: number) => number {
  return (limit) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
}
