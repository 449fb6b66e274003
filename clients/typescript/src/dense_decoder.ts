import { decodeDensePoses, MAX_REFERENCE_AGE, type NewbornPose, referenceAges, resolveNewborn } from "./dense_poses.js";
import type { Birth, BodyPose } from "./messages.js";
import type { Sample } from "./pose_track.js";
import { Malformed } from "./readers.js";
import type { Point } from "./units.js";

// A late block may become a reference until it is MAX_REFERENCE_AGE old, and its own are up to twice that.
const KEPT_TICKS = 2 * MAX_REFERENCE_AGE + 2;
const KEPT_BIRTH_TICKS = 3 * MAX_REFERENCE_AGE;

interface Snapshot {
  readonly bodies: BodyPose[];
  /** They join the bodies when their births come. */
  unresolved: NewbornPose[];
}

/** Keeps the snapshots and births that one epoch's dense blocks build on. */
export class DenseDecoder {
  private readonly snapshots = new Map<number, Snapshot>();
  private readonly births = new Map<number, { readonly tick: number; readonly birth: Birth }>();
  private incomplete: [number, Snapshot][] = [];
  private newest = 0;

  constructor(private readonly fall: Point) {}

  /** Null for a late block whose references are forgotten. */
  read(tick: number, block: Uint8Array): { bodies: BodyPose[]; newborn: NewbornPose[] } | null {
    const ages = referenceAges(block);
    const references = ages.flatMap((age) => this.snapshots.get(tick - age) ?? []).map(({ bodies }) => bodies);
    if (references.length === ages.length) return decodeDensePoses(block, references, this.fall);
    if (tick < this.newest) return null;
    throw new Malformed("a reference is unknown");
  }

  /** Gives the bodies, and those of the newborn whose births have come. */
  keep(tick: number, older: readonly BodyPose[], newborn: readonly NewbornPose[]): readonly BodyPose[] {
    const snapshot: Snapshot = { bodies: [...older], unresolved: [] };
    for (const pose of newborn) {
      const known = this.births.get(pose.id);
      if (known) snapshot.bodies.push(resolveNewborn(pose, known.birth, tick - known.tick, this.fall));
      else snapshot.unresolved.push(pose);
    }
    this.snapshots.set(tick, snapshot);
    this.newest = Math.max(this.newest, tick);
    for (const kept of this.snapshots.keys()) if (kept < this.newest - KEPT_TICKS) this.snapshots.delete(kept);
    this.incomplete = Array.from(this.snapshots).filter(([, { unresolved }]) => unresolved.length > 0);
    return snapshot.bodies;
  }

  /** Call it for each birth, in order. Gives the body's poses that came before it. */
  noteBirth(tick: number, birth: Birth): Sample[] {
    for (const [id, old] of this.births) {
      if (tick - old.tick <= KEPT_BIRTH_TICKS) break;
      this.births.delete(id);
    }
    this.births.set(birth.info.id, { tick, birth });
    const samples: Sample[] = [];
    for (const [poseTick, snapshot] of this.incomplete) {
      const newborn = snapshot.unresolved.find(({ id }) => id === birth.info.id);
      if (!newborn) continue;
      const pose = resolveNewborn(newborn, birth, poseTick - tick, this.fall);
      snapshot.bodies.push(pose);
      snapshot.unresolved = snapshot.unresolved.filter(({ id }) => id > birth.info.id);
      samples.push({ tick: poseTick, pose });
    }
    return samples;
  }
}
