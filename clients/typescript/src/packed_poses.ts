// A packed block turns one view, its baseline, into the next. This must match protocol/codec/packed_poses.cpp to
// the bit: `| 0` stands where C++ divides integers.
import type { BodyPose } from "./messages.js";
import { bitLength, BitReader, Malformed, present, unzigzag } from "./readers.js";
import { ANGLE_STEPS, inRange, MAX_FRAGMENTS, MAX_POSE_STEPS, type Point, turnBetween } from "./units.js";

const OP = { move: 0, drop: 1, add: 2, sleep: 3, end: 4 };
const OPS = 5;
const MAX_PREDICTED_TICKS = 64;
const ADDED_POSITION_ORDER = 9;
const UNKNOWN_MOTION_ORDER = 6;
const MAX_VIEW_ENTRIES = 4 * MAX_FRAGMENTS;

interface Motion {
  /** How far it went in the `span` ticks before its last update. A span of 0 says that this is not known. */
  readonly x: number;
  readonly y: number;
  readonly turn: number;
  readonly span: number;
  readonly falling: boolean;
  readonly positionOrder: number;
  readonly turnOrder: number;
}

const STILL: Motion = { x: 0, y: 0, turn: 0, span: 1, falling: false, positionOrder: 1, turnOrder: 1 };
const UNKNOWN: Motion = {
  ...STILL,
  span: 0,
  positionOrder: UNKNOWN_MOTION_ORDER,
  turnOrder: UNKNOWN_MOTION_ORDER,
};

/** What both ends know of one body. */
export interface ViewEntry extends BodyPose {
  readonly tick: number;
  readonly motion: Motion;
}

function orderFor(size: number): number {
  return Math.min(bitLength(size), 12);
}

function checked(entry: ViewEntry): ViewEntry {
  if (!inRange(entry, MAX_POSE_STEPS)) throw new Malformed("a pose is out of range");
  return entry;
}

function readMove(bits: BitReader, old: ViewEntry, tick: number, asleep: boolean, fall: Point): ViewEntry {
  const was = old.motion;
  const elapsed = tick - old.tick;
  const ahead = was.span > 0 && elapsed <= MAX_PREDICTED_TICKS ? elapsed : 0;
  const span = was.span || 1;
  const lineX = old.x + (((was.x * ahead) / span) | 0);
  const lineY = old.y + (((was.y * ahead) / span) | 0);
  const lineAngle = old.angle + (((was.turn * ahead) / span) | 0);
  const arcX = lineX + (((fall.x * ahead * (ahead + span)) / 512) | 0);
  const arcY = lineY + (((fall.y * ahead * (ahead + span)) / 512) | 0);

  const offX = unzigzag(bits.golomb(was.positionOrder));
  const offY = unzigzag(bits.golomb((was.positionOrder + orderFor(Math.abs(offX))) >> 1));
  const angle = (lineAngle + unzigzag(bits.golomb(was.turnOrder))) & (ANGLE_STEPS - 1);
  const x = (was.falling ? arcX : lineX) + offX;
  const y = (was.falling ? arcY : lineY) + offY;

  const offLine = Math.abs(x - lineX) + Math.abs(y - lineY);
  const offArc = Math.abs(x - arcX) + Math.abs(y - arcY);
  const thirds = was.span === 0 ? 2 : 3;
  const motion = {
    x: x - old.x,
    y: y - old.y,
    turn: turnBetween(old.angle, angle),
    span: elapsed > MAX_PREDICTED_TICKS ? 0 : elapsed,
    falling: offArc < offLine,
    positionOrder: ((orderFor(Math.min(offLine, offArc) >> 1) * thirds) / 3) | 0,
    turnOrder: ((orderFor(Math.abs(turnBetween(lineAngle, angle))) * thirds) / 3) | 0,
  };
  return checked({ id: old.id, x, y, angle, asleep, tick, motion });
}

function readAdded(bits: BitReader, tick: number, last = { id: 0, x: 0, y: 0 }, before = 2 ** 32): ViewEntry {
  const id = last.id + 1 + bits.wide();
  if (id >= before) throw new Malformed("poses are out of order");
  return checked({
    id,
    x: last.x + unzigzag(bits.golomb(ADDED_POSITION_ORDER)),
    y: last.y + unzigzag(bits.golomb(ADDED_POSITION_ORDER)),
    angle: bits.bits(12),
    asleep: bits.bits(1) === 1,
    tick,
    motion: UNKNOWN,
  });
}

/** How many ticks older than the block its baseline is; 0 if it has none. */
export function baselineAge(block: Uint8Array): number {
  return new BitReader(block).golomb(2);
}

/** The new view. The block covers the entries whose tick is `tick`. */
export function decodePoses(
  tick: number,
  block: Uint8Array,
  baseline: readonly ViewEntry[],
  fall: Point,
): ViewEntry[] {
  const bits = new BitReader(block);
  bits.golomb(2);
  const from = bits.wide();
  const view = baseline.filter((entry) => entry.id < from);
  let next = view.length;
  let flips = false;
  const nextOld = () => present(baseline[next++], "poses run past their baseline");

  for (;;) {
    const code = bits.golomb(0);
    for (let count = (code / OPS) | 0; count > 0; --count) {
      const { id, x, y, angle, asleep } = nextOld();
      view.push({ id, x, y, angle, asleep: asleep !== flips, tick, motion: STILL });
      flips = false;
    }
    switch (code % OPS) {
      case OP.move: {
        const old = nextOld();
        view.push(readMove(bits, old, tick, old.asleep !== flips, fall));
        flips = false;
        break;
      }
      case OP.drop:
        nextOld();
        break;
      case OP.add:
        if (view.length + baseline.length - next >= MAX_VIEW_ENTRIES) throw new Malformed("too many poses");
        view.push(readAdded(bits, tick, view[view.length - 1], baseline[next]?.id));
        break;
      case OP.sleep:
        flips = true;
        break;
      case OP.end:
        return view.concat(baseline.slice(next));
    }
  }
}
