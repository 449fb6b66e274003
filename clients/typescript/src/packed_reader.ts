// Records in the packed encoding, which docs/packed.md describes.
import { borrowedRun, ChangesReader, type KnownShapes, ORIGIN } from "./changes_reader.js";
import { DenseChangesReader } from "./dense_changes.js";
import { type Birth, nameOf, OUTCOMES, type ServerMessage } from "./messages.js";
import { ByteReader, unzigzag } from "./readers.js";
import type { Vec2 } from "./types.js";
import { ANGLE_STEPS } from "./units.js";

const KIND = { changes: 1, strokeResult: 2, denseChanges: 3 };

class PackedChangesReader extends ChangesReader {
  constructor(
    private readonly bytes: ByteReader,
    known: KnownShapes,
  ) {
    super(known);
  }

  protected nextNumber(): number {
    return this.bytes.varint();
  }

  protected byte(): number {
    return this.bytes.byte();
  }

  protected shortByte(): number {
    return this.bytes.byte();
  }

  protected mostItems(): number {
    return this.bytes.left;
  }

  protected impliedStart(): Vec2[] {
    return [];
  }

  protected birth(): Birth {
    const id = this.id();
    const flags = this.bytes.varint();
    const parent = this.parentOf(id);
    const traits = this.traits(flags, parent);
    const centre = this.step(traits.source?.centre ?? ORIGIN, 0);
    const shape =
      traits.shape ??
      this.shape((ring, lacking) => {
        const run = this.bytes.varint(lacking * 2 + 1);
        if (run & 1) ring.push(...borrowedRun(traits.source, this.bytes.varint(), run >>> 1));
        else for (let i = 0; i < run >>> 1; ++i) ring.push(this.step(ring[ring.length - 1] ?? centre, 0));
      });
    const cutBy = this.player();
    const { x, y } = this.posePosition();
    const turn = this.bytes.varint(ANGLE_STEPS * 2 - 1);
    const speed = () => unzigzag(this.bytes.varint(0xffff));
    return {
      info: { id, parent, ...traits.info, centre, shape, cutBy },
      pose: { x, y, angle: turn >>> 1, asleep: (turn & 1) === 1 },
      velocity: { x: speed(), y: speed(), spin: speed() },
    };
  }
}

/** Throws Malformed. */
export function readPacked(record: Uint8Array, known: KnownShapes): ServerMessage {
  const bytes = new ByteReader(record);
  switch (bytes.byte()) {
    case KIND.changes:
      return new PackedChangesReader(bytes, known).read();
    case KIND.denseChanges:
      return new DenseChangesReader(record.subarray(1), known).read();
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
