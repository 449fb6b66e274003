// A dense block of poses, which docs/dense.md describes. This must match protocol/codec/dense_poses.cpp to the
// bit: `| 0` stands where C++ divides integers.
import type { Birth, BodyPose } from "./messages.js";
import { FLYING_CODES, KNOCKED_CODES, type MissCode, missSize, RESTING_CODES } from "./miss_codes.js";
import { bitLength, BitReader, Malformed } from "./readers.js";
import { ANGLE_STEPS, clamp, inRange, MAX_FRAGMENTS, MAX_POSE_STEPS, type Point, turnBetween } from "./units.js";

export const MAX_REFERENCE_AGE = 62;
const ORDER = { age: 2, count: 1, indexGap: 2 };
const NO_FALL = { x: 0, y: 0 };

type Pose = Birth["pose"];

interface Move {
  readonly x: number;
  readonly y: number;
  readonly turn: number;
}

/** The pose of a body that the first reference lacks. It can be read before the body's birth has come. */
export interface NewbornPose {
  readonly id: number;
  readonly falls: boolean;
  readonly asleep: boolean;
  readonly miss: Move;
}

/** Which codes a body's misses have: those around a flying one, or the resting ones near two levels. */
type Codes = { readonly flying: number } | { readonly level: number; readonly turnLevel: number };

const sizeOf = (value: number) => bitLength(Math.abs(value));

function moveBetween(from: Pose, to: Pose): Move {
  const limited = (distance: number) => clamp(distance, -32767, 32767);
  return { x: limited(to.x - from.x), y: limited(to.y - from.y), turn: turnBetween(from.angle, to.angle) };
}

/** A move times `scale` 256ths, and what gravity adds. */
function scaled({ x, y, turn }: Move, scale: number, drop = NO_FALL): Move {
  return { x: (x * scale + drop.x + 128) >> 8, y: (y * scale + drop.y + 128) >> 8, turn: (turn * scale + 128) >> 8 };
}

/** Carries a move that took `span` ticks on for `ahead` more. */
function carriedOn(move: Move, span: number, ahead: number, fall: Point): Move {
  const time = ((ahead * (ahead + span)) / 2) | 0;
  return scaled(move, ((256 * ahead) / span) | 0, { x: fall.x * time, y: fall.y * time });
}

function corrected(id: number, from: Pose, guess: Move, miss: Move, asleep: boolean): BodyPose {
  const angle = (from.angle + guess.turn + miss.turn) & (ANGLE_STEPS - 1);
  const body = { id, x: from.x + guess.x + miss.x, y: from.y + guess.y + miss.y, angle, asleep };
  if (!inRange(body, MAX_POSE_STEPS)) throw new Malformed("a pose is out of range");
  return body;
}

function readMiss(bits: BitReader, codes: Codes): Move {
  const read = (family: readonly MissCode[], index: number) =>
    family[clamp(index | 0, 0, family.length - 1)]?.read(bits) ?? 0;
  if ("flying" in codes) {
    const x = read(FLYING_CODES, codes.flying);
    const y = missSize(x) < 2 ? read(FLYING_CODES, codes.flying) : read(KNOCKED_CODES, missSize(x) - 2);
    const both = missSize(x) + missSize(y);
    return { x, y, turn: both < 3 ? read(FLYING_CODES, codes.flying) : read(KNOCKED_CODES, ((both + 1) >> 1) - 2) };
  }
  const x = read(RESTING_CODES, codes.level);
  const y = read(RESTING_CODES, (codes.level + missSize(x) + 1) / 2);
  return { x, y, turn: read(RESTING_CODES, (codes.turnLevel + missSize(x) + missSize(y) - 1) / 3) };
}

/** Finds bodies, which are asked for in order of id. */
function finderIn(bodies: readonly BodyPose[] = []): (id: number) => BodyPose | undefined {
  let next = 0;
  return (id) => {
    while ((bodies[next]?.id ?? Infinity) < id) ++next;
    return bodies[next]?.id === id ? bodies[next] : undefined;
  };
}

function forecaster(
  [ahead = 0, secondAge = 0, thirdAge = 0]: readonly number[],
  references: readonly (readonly BodyPose[])[],
  fall: Point,
): (body: BodyPose) => [Move, Codes] {
  const [inSecond, inThird] = [finderIn(references[1]), finderIn(references[2])];
  const [span, longSpan, aheadBits] = [secondAge - ahead, thirdAge - ahead, bitLength(ahead)];
  const isFar = aheadBits > 2 ? 1 : 0;
  return (body) => {
    const second = inSecond(body.id);
    if (!second) return [{ x: 0, y: 0, turn: 0 }, { level: aheadBits + 3, turnLevel: aheadBits + 5 }];
    const recent = moveBetween(second, body);
    const distance = Math.abs(recent.x) + Math.abs(recent.y);
    let [flies, errorBits, turnErrorBits] = [distance >= 16 * span, 4, 5];
    const third = inThird(body.id);
    if (third) {
      const whole = moveBetween(third, body);
      const [arc, line] = [carriedOn(recent, span, -longSpan, fall), carriedOn(recent, span, -longSpan, NO_FALL)];
      const offArc = Math.abs(whole.x + arc.x) + Math.abs(whole.y + arc.y);
      const offLine = Math.abs(whole.x + line.x) + Math.abs(whole.y + line.y);
      const offTurn = Math.abs(whole.turn + line.turn);
      flies = offArc < offLine || (offArc === offLine && offArc <= 6 && distance > 2);
      if (flies && offArc <= 6 && offTurn <= 4) return [carriedOn(whole, longSpan, ahead, fall), { flying: isFar }];
      [errorBits, turnErrorBits] = [sizeOf(offLine), sizeOf(offTurn)];
    }
    if (flies) return [carriedOn(recent, span, ahead, fall), { flying: 2 + isFar }];
    const level = ((errorBits + 2 * sizeOf(distance) + 3 * aheadBits - 5) / 5) | 0;
    const scale = (((((256 * ahead) / span) | 0) * 2) / 3) | 0;
    return [scaled(recent, scale), { level, turnLevel: turnErrorBits + aheadBits }];
  };
}

function readAges(bits: BitReader): number[] {
  const ages: number[] = [];
  let age = 0;
  for (let olderBy; ages.length < 3 && (olderBy = bits.golomb(ORDER.age)) > 0;) ages.push((age += olderBy));
  if (age === 0 || age > MAX_REFERENCE_AGE) throw new Malformed("a reference is missing or too old");
  return ages;
}

function readIndices(bits: BitReader, end: number): Set<number> {
  const indices = new Set<number>();
  for (let count = bits.golomb(ORDER.count), next = 0; count > 0; --count) {
    next += bits.golomb(ORDER.indexGap);
    if (next >= end) throw new Malformed("poses run past their reference");
    indices.add(next++);
  }
  return indices;
}

/** How many ticks older than the block each of its references is. */
export function referenceAges(block: Uint8Array): number[] {
  return readAges(new BitReader(block));
}

export function decodeDensePoses(
  block: Uint8Array,
  references: readonly (readonly BodyPose[])[],
  fall: Point,
): { bodies: BodyPose[]; newborn: NewbornPose[] } {
  const bits = new BitReader(block);
  const ages = readAges(bits);
  const old = references[0] ?? [];
  const [gone, stirred] = [readIndices(bits, old.length), readIndices(bits, old.length)];
  const forecast = forecaster(ages, references, fall);
  const bodies: BodyPose[] = [];
  old.forEach((body, index) => {
    if (gone.has(index)) return;
    if (body.asleep && !stirred.has(index)) {
      bodies.push(body);
      return;
    }
    const asleep = stirred.has(index) && bits.flag();
    const [guess, codes] = forecast(body);
    bodies.push(corrected(body.id, body, guess, readMiss(bits, codes), asleep));
  });

  const count = bits.golomb(ORDER.count);
  if (bodies.length + count > MAX_FRAGMENTS) throw new Malformed("too many poses");
  const aheadBits = bitLength(ages[0] ?? 0);
  const newborn: NewbornPose[] = [];
  for (let id = old[old.length - 1]?.id ?? 0; newborn.length < count;) {
    id += 1 + bits.number(0);
    if (id > 0xffffffff) throw new Malformed("poses are out of order");
    const [falls, asleep] = [bits.flag(), bits.flag()];
    const codes = falls ? { flying: aheadBits > 2 ? 1 : 0 } : { level: aheadBits, turnLevel: 2 * aheadBits };
    newborn.push({ id, falls, asleep, miss: readMiss(bits, codes) });
  }
  return { bodies, newborn };
}

/** The pose, so many ticks after its body's birth. */
export function resolveNewborn(newborn: NewbornPose, birth: Birth, ticks: number, fall: Point): BodyPose {
  const age = Math.min(ticks >>> 0, MAX_REFERENCE_AGE);
  const perTick = { x: birth.velocity.x, y: birth.velocity.y, turn: birth.velocity.spin };
  const guess = newborn.falls ? carriedOn(perTick, 1, age, fall) : scaled(perTick, 128 * age);
  return corrected(newborn.id, birth.pose, guess, newborn.miss, newborn.asleep);
}
