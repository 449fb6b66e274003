import earcut from "earcut";

import type { Mesh, Ring, Sprite, Vec2, WallSprite } from "./types.js";

/** A wall's rings are in the world, while its sprite has a frame of its own. */
function inFrameOf({ pose }: WallSprite, points: readonly Vec2[]): Vec2[] {
  const [cos, sin] = [Math.cos(pose.angle), Math.sin(pose.angle)];
  return points.map((point) => {
    const [x, y] = [point.x - pose.x, point.y - pose.y];
    return { x: cos * x + sin * y, y: cos * y - sin * x };
  });
}

/** Triangles that fill an outline and leave its holes open. It suits walls and zones too. */
export function meshOf(rings: readonly Ring[], sprite: Sprite | WallSprite | null = null): Mesh {
  const points = rings.flat();
  const coordinates = points.flatMap(({ x, y }) => [x, y]);
  let start = 0;
  const holeStarts = rings.slice(0, -1).map((ring) => (start += ring.length));
  const uvs =
    sprite &&
    ("pose" in sprite ? inFrameOf(sprite, points) : points).flatMap(({ x, y }) => [
      x * sprite.scale.x + sprite.offset.x,
      y * sprite.scale.y + sprite.offset.y,
    ]);
  return {
    vertices: Float32Array.from(coordinates),
    indices: Uint32Array.from(earcut(coordinates, holeStarts)),
    uvs: uvs && Float32Array.from(uvs),
  };
}
