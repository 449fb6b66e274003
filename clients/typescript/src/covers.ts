import type { Point, Shape } from "./units.js";

/** Whether a point is inside a shape or on its rim. It is exact, since these products stay under 2^53. */
export function covers(shape: Shape, { x, y }: Point): boolean {
  let inside = false;
  for (const ring of shape) {
    for (const [i, from] of ring.entries()) {
      const to = ring[(i + 1) % ring.length] ?? from;
      const side = (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
      if (side === 0 && (from.x - x) * (to.x - x) <= 0 && (from.y - y) * (to.y - y) <= 0) return true;
      if (from.y > y !== to.y > y && side > 0 === to.y > from.y) inside = !inside;
    }
  }
  return inside;
}
