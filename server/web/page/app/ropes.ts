// Draws ropes: twisted cord where a stroke can cut, and chain where it cannot.
import type { Joint, Vec2 } from "kerf-client";

import type { Camera } from "./camera.js";
import { BLACK, css, mix } from "./colours.js";
import { distance, lineThrough, strokeEdged, TURN } from "./drawing.js";
import { boltRadius, drawPin } from "./hardware.js";

const MAX_MARKS = 120; // Twists or links in one rope, which bounds what a very long one costs.

export type RopeLook = Pick<Joint, "line" | "length" | "colour" | "uncuttable">;

export function drawRopes(context: CanvasRenderingContext2D, camera: Camera, joints: readonly Joint[]): void {
  const radius = boltRadius(camera);
  const ropes = joints.filter(({ kind }) => kind === "rope");
  camera.useMetres(context);
  for (const rope of ropes) drawRope(context, camera, rope);
  for (const { a, b, colour } of ropes) {
    for (const { fragment, at } of [a, b]) {
      if (fragment === 0) drawPin(context, at, radius * 1.25);
      else drawPin(context, at, radius * 0.75, colour);
    }
  }
}

/** The context must be drawing in the world's metres. */
export function drawRope(context: CanvasRenderingContext2D, camera: Camera, rope: RopeLook): void {
  const width = boltRadius(camera) * 0.85;
  if (rope.uncuttable) drawChain(context, rope, width);
  else drawCord(context, rope, width);
}

function drawCord(context: CanvasRenderingContext2D, rope: RopeLook, width: number): void {
  strokeEdged(context, lineThrough(rope.line), width, rope.colour);
  context.beginPath();
  walk(rope, width * 1.5, ({ x, y }, bearing) => {
    const [dx, dy] = [Math.cos(bearing + 0.8) * width * 0.6, Math.sin(bearing + 0.8) * width * 0.6];
    context.moveTo(x - dx, y - dy);
    context.lineTo(x + dx, y + dy);
  });
  context.lineWidth = width * 0.28;
  context.strokeStyle = css(mix(rope.colour, BLACK, 0.4));
  context.stroke();
}

/** Links are seen from the face and from the edge in turn. */
function drawChain(context: CanvasRenderingContext2D, rope: RopeLook, width: number): void {
  const [faces, edges] = [new Path2D(), new Path2D()];
  walk(rope, width * 2.2, ({ x, y }, bearing, index, pitch) => {
    const reach = pitch * 0.72;
    const [dx, dy] = [Math.cos(bearing) * reach, Math.sin(bearing) * reach];
    const path = index % 2 ? faces : edges;
    path.moveTo(x + dx, y + dy);
    if (index % 2) path.ellipse(x, y, reach, width * 0.85, bearing, 0, TURN);
    else path.lineTo(x - dx, y - dy);
  });
  strokeEdged(context, faces, width * 0.45, rope.colour);
  strokeEdged(context, edges, width * 0.55, rope.colour);
}

/** Visits evenly spaced points. Their number goes by the rope's own length, so they do not creep as it swings. */
function walk(
  { line, length }: RopeLook,
  spacing: number,
  visit: (at: Vec2, bearing: number, index: number, pitch: number) => void,
): void {
  const steps = line.slice(1).map((to, index) => ({ from: line[index] ?? to, to }));
  const count = Math.min(Math.max(Math.round(length / spacing), 1), MAX_MARKS);
  const pitch = steps.reduce((sum, { from, to }) => sum + distance(from, to), 0) / count;
  let [index, ahead] = [0, pitch / 2];
  for (const { from, to } of steps) {
    const span = distance(from, to);
    const bearing = Math.atan2(to.y - from.y, to.x - from.x);
    for (; ahead < span && index < count; ahead += pitch) {
      visit({ x: from.x + Math.cos(bearing) * ahead, y: from.y + Math.sin(bearing) * ahead }, bearing, index++, pitch);
    }
    ahead -= span;
  }
}
