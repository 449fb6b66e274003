// Records in the packed encoding, which docs/packed.md describes.
import {
  type Birth,
  type Changes,
  type FragmentInfo,
  GONE_REASONS,
  type Model,
  nameOf,
  OUTCOMES,
  type ServerMessage,
} from "./messages.js";
import { ByteReader, Malformed, present, repeat, unzigzag } from "./readers.js";
import { textOf } from "./text.js";
import type { Effect, Vec2 } from "./types.js";
import {
  ANGLE_STEPS,
  GRID_PER_METRE,
  inRange,
  MAX_FRAGMENTS,
  MAX_POSE_STEPS,
  MAX_SHAPE_VERTICES,
  type Point,
  POSE_STEPS_PER_METRE,
  type Shape,
} from "./units.js";

const KIND = { changes: 1, strokeResult: 2 };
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
const ORIGIN = { x: 0, y: 0 };

/** What both ends know before a Changes. */
export interface KnownShapes {
  readonly models: readonly Model[];
  living(id: number): FragmentInfo | undefined;
}

class ChangesReader {
  private readonly newborn = new Map<number, FragmentInfo>();
  private mask = 0;
  private lastId = 0;
  private lastPosition: Point = ORIGIN;

  constructor(
    private readonly bytes: ByteReader,
    private readonly known: KnownShapes,
  ) {}

  // Properties are evaluated in the order written, which here is the order on the wire.
  read(): Changes {
    const bytes = this.bytes;
    const tick = bytes.varint();
    this.mask = bytes.varint();
    const born = this.list(SECTION.born, (index) => this.birth(index));
    const gone = this.list(SECTION.gone, () => ({
      id: this.id(),
      reason: nameOf(GONE_REASONS, bytes.byte()),
    }));
    const slashes = this.list(SECTION.slashes, () => this.slash());
    const awards = this.list(SECTION.awards, (): Effect => ({
      kind: "award",
      player: bytes.varint(),
      points: bytes.signed(),
      at: this.position(),
      label: textOf(bytes.bytes(bytes.count())),
    }));
    const scores = this.list(SECTION.scores, () => ({
      player: bytes.varint(),
      team: bytes.byte(),
      points: bytes.signed(),
    }));
    const debris = this.list(SECTION.debris, (): Effect => ({
      kind: "debris",
      at: this.position(),
      colour: this.colour(),
      area: bytes.varint() / 1e6,
    }));
    const blasts = this.list(SECTION.blasts, (): Effect => ({
      kind: "blast",
      player: bytes.varint(),
      at: this.position(),
      radius: bytes.signed() / GRID_PER_METRE,
    }));
    return {
      kind: "changes",
      tick,
      born,
      gone,
      effects: [...slashes, ...awards, ...debris, ...blasts],
      scores,
      teamScores: this.list(SECTION.teamScores, () => ({ team: bytes.byte(), points: bytes.signed() })),
      left: this.list(SECTION.left, () => bytes.varint()),
      modeState: this.mask & SECTION.modeState ? bytes.bytes(bytes.count()).slice() : null,
    };
  }

  private list<Item>(section: number, read: (index: number) => Item): Item[] {
    return this.mask & section ? repeat(this.bytes.count(), read) : [];
  }

  private step(from: Point, limit?: number): Point {
    const point = { x: from.x + this.bytes.signed(), y: from.y + this.bytes.signed() };
    if (!inRange(point, limit)) throw new Malformed("a point is out of range");
    return point;
  }

  private nextPosition(): Point {
    return (this.lastPosition = this.step(this.lastPosition, MAX_POSE_STEPS));
  }

  private position(): Vec2 {
    const { x, y } = this.nextPosition();
    return { x: x / POSE_STEPS_PER_METRE, y: y / POSE_STEPS_PER_METRE };
  }

  private id(): number {
    return (this.lastId = (this.lastId + this.bytes.signed()) >>> 0);
  }

  private small(): number {
    return this.bytes.varint(0xffff);
  }

  private colour(): number {
    return (this.bytes.byte() << 16) | (this.bytes.byte() << 8) | this.bytes.byte();
  }

  private borrowedRun(length: number, parent: FragmentInfo | null): Point[] {
    let start = this.bytes.varint();
    for (const ring of parent?.shape ?? []) {
      if (start < ring.length) return repeat(length, (i) => ring[(start + i) % ring.length] ?? ORIGIN);
      start -= ring.length;
    }
    throw new Malformed("a ring borrows a vertex that its parent lacks");
  }

  private ring(parent: FragmentInfo | null, centre: Point, most: number): Point[] {
    const size = this.bytes.varint(most);
    if (size < 3) throw new Malformed("a ring has under 3 points");
    const points: Point[] = [];
    while (points.length < size) {
      const run = this.bytes.varint((size - points.length) * 2 + 1);
      if (run & 1) points.push(...this.borrowedRun(run >>> 1, parent));
      else for (let i = 0; i < run >>> 1; ++i) points.push(this.step(points[points.length - 1] ?? centre));
    }
    return points;
  }

  private shape(parent: FragmentInfo | null, centre: Point): Shape {
    let left = MAX_SHAPE_VERTICES;
    const rings = repeat(this.bytes.varint(MAX_SHAPE_VERTICES / 3), () => {
      const ring = this.ring(parent, centre, left);
      left -= ring.length;
      return ring;
    });
    if (rings.length === 0) throw new Malformed("a shape has no ring");
    return rings;
  }

  private fragment(): FragmentInfo {
    const id = this.id();
    const flags = this.bytes.varint();
    const has = (flag: number) => (flags & flag) !== 0;
    const olderBy = this.bytes.varint();
    const parent = olderBy > 0 ? (id - olderBy) >>> 0 : 0;
    const source = has(FLAG.fromParent)
      ? present(this.newborn.get(parent) ?? this.known.living(parent), "a birth names an unknown parent")
      : null;
    const [model, tag] = has(FLAG.ownKind)
      ? [this.small(), this.small()]
      : [source?.model ?? 0, source?.tag ?? 0];
    const original = () => present(this.known.models[model], "a birth names an unknown model");
    const colour = has(FLAG.ownColour) ? this.colour() : (source ?? original()).colour;
    const centre = this.step(source?.centre ?? ORIGIN);
    return {
      id,
      parent,
      model,
      colour,
      tag,
      anchored: has(FLAG.anchored),
      uncuttable: has(FLAG.uncuttable),
      bomb: has(FLAG.bomb),
      centre,
      shape: has(FLAG.fromModel) ? original().shape : this.shape(source, centre),
      cutBy: this.bytes.varint(),
    };
  }

  private birth(index: number): Birth {
    if (index === MAX_BIRTHS) throw new Malformed("too many births in one tick");
    const info = this.fragment();
    this.newborn.set(info.id, info);
    const { x, y } = this.nextPosition();
    const turn = this.bytes.varint(ANGLE_STEPS * 2 - 1);
    return {
      info,
      pose: { x, y, angle: turn >>> 1, asleep: (turn & 1) === 1 },
      velocity: { x: unzigzag(this.small()), y: unzigzag(this.small()), spin: unzigzag(this.small()) },
    };
  }

  private slash(): Effect {
    const player = this.bytes.varint();
    const size = this.bytes.varint();
    return {
      kind: "slash",
      player,
      continues: (size & 1) === 1,
      points: repeat(size >>> 1, () => this.position()),
    };
  }
}

/** Throws Malformed. */
export function readPacked(record: Uint8Array, known: KnownShapes): ServerMessage {
  const bytes = new ByteReader(record);
  switch (bytes.byte()) {
    case KIND.changes:
      return new ChangesReader(bytes, known).read();
    case KIND.strokeResult:
      return {
        kind: "result",
        id: bytes.varint(),
        outcome: nameOf(OUTCOMES, bytes.byte()),
        cuts: bytes.varint(0xffff),
        points: bytes.signed(),
      };
    default:
      return { kind: "skipped" };
  }
}
