// The hashes whose sums are the checksum of poses and the digest of state.
import type { BodyPose, FragmentInfo } from "./messages.js";
import type { Score, TeamScore } from "./types.js";
import { ANGLE_STEPS } from "./units.js";

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function poseCheck(bodies: readonly BodyPose[]): number {
  let sum = 0;
  for (const { id, x, y, angle, asleep } of bodies) {
    sum += mix(mix(mix(mix(1, id), x), y), angle + (asleep ? ANGLE_STEPS : 0));
  }
  return sum & 0xffff;
}

export function digestOf(
  fragments: readonly FragmentInfo[],
  scores: readonly Score[],
  teamScores: readonly TeamScore[],
): number {
  let sum = 0;
  for (const { id, colour, centre, shape } of fragments) {
    let hash = [id, colour, centre.x, centre.y].reduce(mix, 2);
    for (const ring of shape) {
      hash = mix(hash, ring.length);
      for (const { x, y } of ring) hash = mix(mix(hash, x), y);
    }
    sum += hash;
  }
  for (const { player, team, points } of scores) sum += [player, team, points].reduce(mix, 3);
  for (const { team, points } of teamScores) sum += [team, points].reduce(mix, 4);
  return sum >>> 0;
}
