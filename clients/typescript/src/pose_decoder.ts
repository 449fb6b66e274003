import { poseCheck } from "./checks.js";
import { DenseDecoder } from "./dense_decoder.js";
import type { BodyPose } from "./messages.js";
import { baselineAge, decodePoses, type ViewEntry } from "./packed_poses.js";
import type { PoseBlock } from "./packet.js";
import { Malformed, present } from "./readers.js";
import type { Point } from "./units.js";

const MAX_BASELINE_AGE = 120;
// A block in flight may still build on a view a little older than the last one's baseline.
const REORDER_TICKS = 6;

/** Reads one epoch's blocks of poses, in any encoding, and checks them. */
export class PoseDecoder {
  readonly dense: DenseDecoder;

  constructor(
    private readonly fall: Point,
    private readonly views = new Map<number, readonly ViewEntry[]>(),
    private oldestNeeded = 0,
    private newest = 0,
  ) {
    this.dense = new DenseDecoder(fall);
  }

  /** It is for replays, which have no dense blocks. */
  copy(): PoseDecoder {
    return new PoseDecoder(this.fall, new Map(this.views), this.oldestNeeded, this.newest);
  }

  /** In order of id. None for a late block whose baseline is forgotten. Throws Malformed. */
  read(tick: number, block: PoseBlock): readonly BodyPose[] {
    const dense = block.dense.length > 0 ? this.dense.read(tick, block.dense) : undefined;
    if (dense === null) return [];
    const bodies = dense?.bodies ?? (block.packed.length > 0 ? this.readPacked(tick, block.packed) : block.plain);
    if (!bodies) return [];
    if ((poseCheck(bodies) & (block.brief ? 0xff : 0xffff)) !== block.check)
      throw new Malformed("poses fail their check");
    return block.brief ? this.dense.keep(tick, bodies, dense?.newborn ?? []) : bodies;
  }

  private readPacked(tick: number, block: Uint8Array): BodyPose[] | null {
    const age = baselineAge(block);
    if (age > Math.min(tick, MAX_BASELINE_AGE)) throw new Malformed("a baseline is too old");
    if (tick <= this.newest && (tick - age < this.oldestNeeded || this.views.has(tick))) return null;
    const baseline = age > 0 ? present(this.views.get(tick - age), "a baseline is unknown") : [];
    const view = decodePoses(tick, block, baseline, this.fall);

    this.views.set(tick, view);
    this.newest = Math.max(this.newest, tick);
    this.oldestNeeded = Math.max(
      this.oldestNeeded,
      tick - (age > 0 ? age + REORDER_TICKS : MAX_BASELINE_AGE),
    );
    for (const kept of this.views.keys()) if (kept < this.oldestNeeded) this.views.delete(kept);
    return view.filter((entry) => entry.tick === tick);
  }
}
