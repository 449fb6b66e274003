// Where ropes and joints lie in the world. protocol/joints.cpp has the same arithmetic.
import type { JointEndInfo, JointInfo } from "./messages.js";
import type { MirrorFragment } from "./mirror.js";
import type { Joint, Vec2 } from "./types.js";
import { toMetres } from "./units.js";

const ROPE_POINTS = 17;
// Poses are rounded to 2 mm, and even that much slack would make a taut rope sag by centimetres.
const TAUT_SLACK = 0.01;
const BISECTIONS = 12;

function lengthOf(line: readonly Vec2[]): number {
  return line.reduce((sum, to, i) => {
    const from = line[i - 1] ?? to;
    return sum + Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2);
  }, 0);
}

/** The 17 points of a rope as it is drawn, and as the server cuts it: a parabola that sags with gravity. */
export function ropeCurve(from: Vec2, to: Vec2, length: number, gravity: Vec2): Vec2[] {
  const pull = Math.hypot(gravity.x, gravity.y);
  const down = pull === 0 ? { x: 0, y: -1 } : { x: gravity.x / pull, y: gravity.y / pull };
  const hang = (sag: number): Vec2[] => {
    const curve: Vec2[] = [];
    for (let i = 0; i < ROPE_POINTS; ++i) {
      const share = i / (ROPE_POINTS - 1);
      const drop = 4 * sag * share * (1 - share);
      curve.push({
        x: from.x + (to.x - from.x) * share + down.x * drop,
        y: from.y + (to.y - from.y) * share + down.y * drop,
      });
    }
    return curve;
  };
  const wanted = length - TAUT_SLACK;
  if (lengthOf([from, to]) >= wanted) return hang(0);
  let [low, high] = [0, wanted / 2];
  for (let i = 0; i < BISECTIONS; ++i) {
    const middle = (low + high) / 2;
    if (lengthOf(hang(middle)) < wanted) low = middle;
    else high = middle;
  }
  return hang(low);
}

/** Null while one of its fragments has yet to arrive. */
export function poseJoint(
  { a, b, rail, ...facts }: JointInfo,
  find: (id: number) => MirrorFragment | undefined,
  moment: number,
  gravity: Vec2,
): Joint | null {
  const placementOf = ({ fragment }: JointEndInfo) => {
    if (fragment === 0) return toMetres;
    const source = find(fragment);
    if (!source) return null;
    const { x, y, angle } = source.track.at(moment);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return (point: Vec2): Vec2 => {
      const own = toMetres(point, source.info.centre);
      return { x: x + cos * own.x - sin * own.y, y: y + sin * own.x + cos * own.y };
    };
  };
  const [placeA, placeB] = [placementOf(a), placementOf(b)];
  if (!placeA || !placeB) return null;
  const [from, to] = [placeA(a.at), placeB(b.at)];
  let line = [from, to];
  if (facts.kind === "rope") line = ropeCurve(from, to, facts.length, gravity);
  if (facts.kind === "slider") line = rail.map((point) => placeB(point));
  return { ...facts, a: { fragment: a.fragment, at: from }, b: { fragment: b.fragment, at: to }, line };
}
