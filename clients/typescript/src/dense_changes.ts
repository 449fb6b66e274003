// A Changes in the dense encoding, which docs/dense.md describes.
import { borrowedRun, ChangesReader, checkedPoint, type KnownShapes, ORIGIN } from "./changes_reader.js";
import type { Birth, FragmentInfo } from "./messages.js";
import { bitLength, BitReader, Malformed, present } from "./readers.js";
import type { Vec2 } from "./types.js";
import { ANGLE_STEPS, clamp, type Point, POSE_STEPS_PER_METRE, type Shape } from "./units.js";

const CORNER = { borrowed: 0, onEdge: 1, repeated: 2, free: 3 };
const ORDER = {
  laterBy: 1,
  flags: 1,
  runLength: 2,
  repeat: 1,
  freePoint: 14,
  siblingPosition: 8,
  siblingTurn: 1,
  velocity: 5,
  siblingVelocity: 3,
};
const KEPT_CORNERS = 16;
const COARSE_BITS = 13;

/** The centroid on a coarser grid, and the order of the codes for how far the centre is from it. */
function guessCentre(shape: Shape): { at: Point; order: number } {
  const origin = shape[0]?.[0] ?? ORIGIN;
  let reach = 0;
  for (const ring of shape) for (const { x, y } of ring) reach |= Math.abs(x - origin.x) | Math.abs(y - origin.y);
  const shift = Math.max(bitLength(reach) - COARSE_BITS, 0);
  const coarse = ({ x, y }: Point) => ({ x: (x - origin.x) >> shift, y: (y - origin.y) >> shift });
  let [area, sumX, sumY] = [0, 0, 0];
  for (const ring of shape) {
    let a = coarse(ring[ring.length - 1] ?? origin);
    for (const point of ring) {
      const b = coarse(point);
      const cross = a.x * b.y - b.x * a.y;
      area += cross;
      sumX += (a.x + b.x) * cross;
      sumY += (a.y + b.y) * cross;
      a = b;
    }
  }
  const fine = (sum: number) =>
    area === 0 ? 0 : clamp(Math.trunc(sum / (3 * area)), -(1 << COARSE_BITS), 1 << COARSE_BITS) << shift;
  return { at: { x: origin.x + fine(sumX), y: origin.y + fine(sumY) }, order: shift + 1 };
}

export class DenseChangesReader extends ChangesReader {
  private readonly bits: BitReader;
  private readonly corners: Point[] = [];
  private last: Birth | null = null;

  constructor(body: Uint8Array, known: KnownShapes) {
    super(known);
    this.bits = new BitReader(body);
  }

  protected nextNumber(order: number): number {
    return this.bits.number(order);
  }

  protected byte(): number {
    return this.bits.bits(8);
  }

  protected shortByte(): number {
    return this.number(0, 0xff);
  }

  protected mostItems(): number {
    return this.bits.left / 3;
  }

  protected override tick(): number {
    const laterBy = this.number(ORDER.laterBy);
    return laterBy === 0 ? super.tick() : (present(this.known.lastTick, "changes follow none") + laterBy) >>> 0;
  }

  protected impliedStart(player: number): Vec2[] {
    if (!this.bits.flag()) return [];
    const tip = present(this.known.tips.get(player), "a slash joins none");
    this.lastPosition = { x: tip.x * POSE_STEPS_PER_METRE, y: tip.y * POSE_STEPS_PER_METRE };
    return [tip];
  }

  protected birth(): Birth {
    const id = this.id();
    const flags = this.number(ORDER.flags);
    const sibling = this.bits.flag() ? present(this.last, "the first birth has a sibling") : null;
    const parent = sibling ? sibling.info.parent : this.parentOf(id);
    const cutBy = sibling ? sibling.info.cutBy : this.player();
    const traits = this.traits(flags, parent);
    const indexBits = bitLength((traits.source?.shape ?? []).reduce((sum, ring) => sum + ring.length, 0));
    const shape =
      traits.shape ??
      this.shape((ring, lacking) => {
        ring.push(...this.nextCorners(ring[ring.length - 1] ?? ORIGIN, lacking, traits.source, indexBits));
      });
    const guess = guessCentre(shape);
    const centre = this.step(guess.at, guess.order);
    return (this.last = { info: { id, parent, ...traits.info, centre, shape, cutBy }, ...this.motion(sibling) });
  }

  private motion(sibling: Birth | null): Omit<Birth, "info"> {
    const { x, y } = this.posePosition(sibling ? ORDER.siblingPosition : undefined);
    const angle = sibling ? sibling.pose.angle + this.signed(ORDER.siblingTurn) : this.bits.bits(12);
    const speed = (base = 0) => {
      const value = base + this.signed(sibling ? ORDER.siblingVelocity : ORDER.velocity);
      if (value < -0x8000 || value > 0x7fff) throw new Malformed("a velocity is out of range");
      return value;
    };
    const base = sibling?.velocity;
    return {
      pose: { x, y, angle: angle & (ANGLE_STEPS - 1), asleep: this.bits.flag() },
      velocity: { x: speed(base?.x), y: speed(base?.y), spin: speed(base?.spin) },
    };
  }

  private nextCorners(last: Point, lacking: number, parent: FragmentInfo | null, indexBits: number): Point[] {
    const kind = this.bits.bits(2);
    if (kind === CORNER.borrowed)
      return borrowedRun(parent, this.bits.bits(indexBits), this.number(ORDER.runLength, lacking - 1) + 1);
    if (kind === CORNER.repeated) {
      const age = this.number(ORDER.repeat, KEPT_CORNERS - 1);
      return [present(this.corners[this.corners.length - 1 - age], "a ring repeats a point that has not come")];
    }
    const point =
      kind === CORNER.free
        ? this.step(last, ORDER.freePoint)
        : this.pointOnEdge(borrowedRun(parent, this.bits.bits(indexBits), 2));
    this.corners.push(point);
    return [point];
  }

  // A steep edge is read with x and y exchanged.
  private pointOnEdge([start = ORIGIN, end = ORIGIN]: Point[]): Point {
    const isSteep = Math.abs(end.y - start.y) > Math.abs(end.x - start.x);
    const turned = (point: Point) => (isSteep ? { x: point.y, y: point.x } : point);
    const [from, to] = [turned(start), turned(end)];
    const run = Math.abs(to.x - from.x);
    const along = this.bits.bits(bitLength(run));
    const rise = run === 0 ? 0 : Math.trunc(((to.y - from.y) * along) / run);
    return turned(checkedPoint({ x: from.x + (to.x < from.x ? -along : along), y: from.y + rise + this.signed(0) }));
  }
}
