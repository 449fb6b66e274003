import earcut from "earcut";

import type { Mesh, Ring, Sprite } from "./types.js";

/** Triangles that fill an outline and leave its holes open. It suits walls and zones too. */
export function meshOf(rings: readonly Ring[], sprite: Sprite | null = null): Mesh {
  const points = rings.flat();
  const coordinates = points.flatMap(({ x, y }) => [x, y]);
  let start = 0;
  const holeStarts = rings.slice(0, -1).map((ring) => (start += ring.length));
  const uvs =
    sprite &&
    points.flatMap(({ x, y }) => [
      x * sprite.scale.x + sprite.offset.x,
      y * sprite.scale.y + sprite.offset.y,
    ]);
  return {
    vertices: Float32Array.from(coordinates),
    indices: Uint32Array.from(earcut(coordinates, holeStarts)),
    uvs: uvs && Float32Array.from(uvs),
  };
}
