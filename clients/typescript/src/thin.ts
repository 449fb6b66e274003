import type { Vec2 } from "./types.js";
import { clamp } from "./units.js";

function distanceToSegment(point: Vec2, from: Vec2, to: Vec2): number {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const [px, py] = [point.x - from.x, point.y - from.y];
  const share = clamp((px * dx + py * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(px - share * dx, py - share * dy);
}

interface Segment {
  readonly from: number;
  readonly to: number;
  /** The point between them that strays most from a straight line, and by how much. */
  readonly worst: number;
  readonly error: number;
}

/** At most `most` points of a line: its ends, then each time the one that is furthest from what is kept. */
export function thin(line: readonly Vec2[], most: number): Vec2[] {
  if (line.length <= most) return [...line];
  const at = (index: number) => line[index] ?? { x: 0, y: 0 };
  const segment = (from: number, to: number): Segment => {
    let [worst, error] = [from, 0];
    for (let i = from + 1; i < to; ++i) {
      const distance = distanceToSegment(at(i), at(from), at(to));
      if (distance > error) [worst, error] = [i, distance];
    }
    return { from, to, worst, error };
  };

  const segments = [segment(0, line.length - 1)];
  while (segments.length + 1 < most) {
    const next = segments.reduce((a, b) => (b.error > a.error ? b : a));
    if (next.error === 0) break;
    segments.splice(
      segments.indexOf(next),
      1,
      segment(next.from, next.worst),
      segment(next.worst, next.to),
    );
  }
  return [at(0), ...segments.map(({ to }) => at(to))];
}
