// The sections of a Changes, which the packed and the dense encoding lay out alike. They differ in their births,
// and in how a number is written.
import { type Birth, type Changes, type FragmentInfo, GONE_REASONS, type Model, nameOf } from "./messages.js";
import { Malformed, present, repeat, unzigzag } from "./readers.js";
import { textOf } from "./text.js";
import type { Effect, Vec2 } from "./types.js";
import {
  GRID_PER_METRE,
  inRange,
  MAX_FRAGMENTS,
  MAX_POSE_STEPS,
  MAX_SHAPE_VERTICES,
  type Point,
  POSE_STEPS_PER_METRE,
  type Shape,
} from "./units.js";

const SECTION = {
  born: 1,
  gone: 2,
  slashes: 4,
  awards: 8,
  scores: 16,
  debris: 32,
  blasts: 64,
  teamScores: 128,
  left: 256,
  modeState: 512,
};
const FLAG = {
  fromParent: 1,
  fromModel: 2,
  ownColour: 4,
  ownKind: 8,
  anchored: 16,
  uncuttable: 32,
  bomb: 64,
};
// A few bytes can borrow 1,024 vertices.
const MAX_BIRTHS = 16 * MAX_FRAGMENTS;
// Those of the dense encoding's codes. The packed encoding ignores them.
const ORDER = {
  tick: 12,
  mask: 4,
  count: 1,
  firstId: 11,
  id: 2,
  firstPosition: 12,
  position: 9,
  player: 2,
  slashSize: 3,
  award: 4,
  score: 9,
  length: 0,
  area: 9,
  radius: 18,
  kind: 2,
  parent: 4,
  rings: 1,
  ringSize: 3,
};
export const ORIGIN = { x: 0, y: 0 };

/** What both ends know before a Changes. */
export interface KnownShapes {
  readonly models: readonly Model[];
  living(id: number): FragmentInfo | undefined;
  /** Of the last Changes of this epoch. */
  readonly lastTick: number | null;
  /** By player, where the last slash ended if its swipe goes on. */
  readonly tips: ReadonlyMap<number, Vec2>;
}

/** What a birth's flags say of it. */
export interface Traits {
  readonly info: Omit<FragmentInfo, "id" | "parent" | "centre" | "shape" | "cutBy">;
  /** The parent, if the birth takes anything from it. */
  readonly source: FragmentInfo | null;
  /** Null unless it is the model's. */
  readonly shape: Shape | null;
}

export function checkedPoint(point: Point, limit?: number): Point {
  if (!inRange(point, limit)) throw new Malformed("a point is out of range");
  return point;
}

/** So many of the parent's vertices, going round one ring. `start` counts through all its rings. */
export function borrowedRun(parent: FragmentInfo | null, start: number, length: number): Point[] {
  for (const ring of parent?.shape ?? []) {
    if (start < ring.length) return repeat(length, (i) => ring[(start + i) % ring.length] ?? ORIGIN);
    start -= ring.length;
  }
  throw new Malformed("a ring borrows a vertex that its parent lacks");
}

export abstract class ChangesReader {
  private readonly newborn = new Map<number, FragmentInfo>();
  private mask = 0;
  private lastId = 0;
  protected lastPosition: Point = ORIGIN;

  constructor(protected readonly known: KnownShapes) {}

  // Properties are evaluated in the order written, which here is the order on the wire.
  read(): Changes {
    const tick = this.tick();
    this.mask = this.number(ORDER.mask);
    const born = this.list(SECTION.born, (index) => {
      if (index === MAX_BIRTHS) throw new Malformed("too many births in one tick");
      const birth = this.birth();
      this.newborn.set(birth.info.id, birth.info);
      return birth;
    });
    const gone = this.list(SECTION.gone, () => ({
      id: this.id(),
      reason: nameOf(GONE_REASONS, this.shortByte()),
    }));
    const slashes = this.list(SECTION.slashes, () => this.slash());
    const awards = this.list(SECTION.awards, (): Effect => ({
      kind: "award",
      player: this.player(),
      points: this.signed(ORDER.award),
      at: this.position(),
      label: textOf(this.countedBytes()),
    }));
    const scores = this.list(SECTION.scores, () => ({ player: this.player(), ...this.teamScore() }));
    const debris = this.list(SECTION.debris, (): Effect => ({
      kind: "debris",
      at: this.position(),
      colour: this.colour(),
      area: this.number(ORDER.area) / 1e6,
    }));
    const blasts = this.list(SECTION.blasts, (): Effect => ({
      kind: "blast",
      player: this.player(),
      at: this.position(),
      radius: this.signed(ORDER.radius) / GRID_PER_METRE,
    }));
    return {
      kind: "changes",
      tick,
      born,
      gone,
      effects: [...slashes, ...awards, ...debris, ...blasts],
      scores,
      teamScores: this.list(SECTION.teamScores, () => this.teamScore()),
      left: this.list(SECTION.left, () => this.player()),
      modeState: this.mask & SECTION.modeState ? this.countedBytes() : null,
    };
  }

  protected abstract nextNumber(order: number): number;
  protected abstract byte(): number;
  /** A byte that is usually near 0. */
  protected abstract shortByte(): number;
  /** The most items that the rest of the record could hold. */
  protected abstract mostItems(): number;
  protected abstract birth(): Birth;
  /** The slash's first point, if the record leaves that out. */
  protected abstract impliedStart(player: number): Vec2[];

  protected tick(): number {
    return this.number(ORDER.tick);
  }

  protected number(order: number, most = Infinity): number {
    const value = this.nextNumber(order);
    if (value > most) throw new Malformed("a number is out of range");
    return value;
  }

  protected signed(order: number): number {
    return unzigzag(this.number(order));
  }

  protected step(from: Point, order: number, limit?: number): Point {
    return checkedPoint({ x: from.x + this.signed(order), y: from.y + this.signed(order) }, limit);
  }

  protected posePosition(order = ORDER.position): Point {
    const isFirst = this.lastPosition.x === 0 && this.lastPosition.y === 0;
    return (this.lastPosition = this.step(
      this.lastPosition,
      isFirst ? ORDER.firstPosition : order,
      MAX_POSE_STEPS,
    ));
  }

  protected id(): number {
    return (this.lastId = (this.lastId + this.signed(this.lastId === 0 ? ORDER.firstId : ORDER.id)) >>> 0);
  }

  protected player(): number {
    return this.number(ORDER.player);
  }

  protected parentOf(id: number): number {
    const olderBy = this.number(ORDER.parent);
    return olderBy > 0 ? (id - olderBy) >>> 0 : 0;
  }

  protected traits(flags: number, parent: number): Traits {
    const has = (flag: number) => (flags & flag) !== 0;
    const source = has(FLAG.fromParent)
      ? present(this.newborn.get(parent) ?? this.known.living(parent), "a birth names an unknown parent")
      : null;
    const [model, tag] = has(FLAG.ownKind)
      ? [this.number(ORDER.kind, 0xffff), this.number(ORDER.kind, 0xffff)]
      : [source?.model ?? 0, source?.tag ?? 0];
    const original = () => present(this.known.models[model], "a birth names an unknown model");
    const info = {
      model,
      colour: has(FLAG.ownColour) ? this.colour() : (source ?? original()).colour,
      tag,
      anchored: has(FLAG.anchored),
      uncuttable: has(FLAG.uncuttable),
      bomb: has(FLAG.bomb),
    };
    return { info, source, shape: has(FLAG.fromModel) ? original().shape : null };
  }

  /** Calls `extend` with a ring and the number of points that it lacks, until it lacks none. */
  protected shape(extend: (ring: Point[], lacking: number) => void): Shape {
    let left = MAX_SHAPE_VERTICES;
    const rings = repeat(this.number(ORDER.rings, MAX_SHAPE_VERTICES / 3), () => {
      const size = this.number(ORDER.ringSize, left);
      if (size < 3) throw new Malformed("a ring has under 3 points");
      left -= size;
      const ring: Point[] = [];
      while (ring.length < size) extend(ring, size - ring.length);
      return ring;
    });
    if (rings.length === 0) throw new Malformed("a shape has no ring");
    return rings;
  }

  private list<Item>(section: number, read: (index: number) => Item): Item[] {
    return this.mask & section ? repeat(this.number(ORDER.count, this.mostItems()), read) : [];
  }

  private position(): Vec2 {
    const { x, y } = this.posePosition();
    return { x: x / POSE_STEPS_PER_METRE, y: y / POSE_STEPS_PER_METRE };
  }

  private colour(): number {
    return (this.byte() << 16) | (this.byte() << 8) | this.byte();
  }

  private teamScore(): { team: number; points: number } {
    return { team: this.shortByte(), points: this.signed(ORDER.score) };
  }

  private countedBytes(): Uint8Array {
    return Uint8Array.from(repeat(this.number(ORDER.length, this.mostItems()), () => this.byte()));
  }

  private slash(): Effect {
    const player = this.player();
    const size = this.number(ORDER.slashSize);
    const points = this.impliedStart(player);
    if (points.length > size >>> 1) throw new Malformed("a slash joins none");
    while (points.length < size >>> 1) points.push(this.position());
    return { kind: "slash", player, continues: (size & 1) === 1, points };
  }
}
