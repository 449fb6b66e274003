// What the layers of the picture share.
import type { Ring, Vec2 } from "kerf-client";

import { BLACK, css, mix } from "./colours.js";

export const TURN = 2 * Math.PI;

/** Fill it with "evenodd", which leaves the holes open. */
export function pathOf(rings: readonly Ring[]): Path2D {
  const path = new Path2D();
  for (const ring of rings) {
    ring.forEach(({ x, y }, index) => (index === 0 ? path.moveTo(x, y) : path.lineTo(x, y)));
    path.closePath();
  }
  return path;
}

export function lineThrough(points: readonly Vec2[]): Path2D {
  const path = new Path2D();
  for (const { x, y } of points) path.lineTo(x, y);
  return path;
}

/** With a dark edge, so that it shows on anything. */
export function strokeEdged(context: CanvasRenderingContext2D, path: Path2D, width: number, colour: number): void {
  context.lineCap = context.lineJoin = "round";
  context.lineWidth = width * 1.6;
  context.strokeStyle = css(mix(colour, BLACK, 0.72));
  context.stroke(path);
  context.lineWidth = width;
  context.strokeStyle = css(colour);
  context.stroke(path);
}

/** Anticlockwise, about the origin. */
export function turned({ x, y }: Vec2, angle: number): Vec2 {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return { x: cos * x - sin * y, y: sin * x + cos * y };
}

export function distance(from: Vec2, to: Vec2): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

/** How far a shape reaches from its own origin. */
export function radiusOf(rings: readonly Ring[]): number {
  return Math.max(...(rings[0] ?? []).map(({ x, y }) => Math.hypot(x, y)));
}

export function between(low: number, high: number): number {
  return low + Math.random() * (high - low);
}

export function disc(context: CanvasRenderingContext2D, x: number, y: number, radius: number): void {
  context.beginPath();
  context.arc(x, y, radius, 0, TURN);
  context.fill();
}

/** Centred, with a dark edge so that it reads on anything. The context must be drawing in pixels. */
export function write(context: CanvasRenderingContext2D, text: string, at: Vec2, size: number, fill: string): void {
  context.font = `800 ${Math.round(size)}px ui-rounded, system-ui, sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineJoin = "round";
  context.lineWidth = size / 5;
  context.strokeStyle = "#0e0c1ab0";
  context.fillStyle = fill;
  const maxWidth = size * 12;
  context.strokeText(text, at.x, at.y, maxWidth);
  context.fillText(text, at.x, at.y, maxWidth);
}
