// Draws what holds fragments, other than ropes: hinges, springs, sliders, welds and anchors.
import type { Fragment, Joint, Vec2 } from "kerf-client";

import type { Camera } from "./camera.js";
import { BLACK, css, mix, WHITE } from "./colours.js";
import { disc, distance, lineThrough, strokeEdged, TURN } from "./drawing.js";

const STEEL = 0xb9c0d0;

/** The radius of a bolt's head, in metres. All other parts are sized by it, so that they show on a phone. */
export function boltRadius({ unit, scale }: Camera): number {
  return Math.max(unit * 0.085, 3 / scale);
}

/** A round head, lit from above. */
export function drawPin(context: CanvasRenderingContext2D, { x, y }: Vec2, radius: number, colour = STEEL): void {
  context.fillStyle = css(mix(colour, BLACK, 0.7));
  disc(context, x, y, radius * 1.25);
  context.fillStyle = css(colour);
  disc(context, x, y, radius);
  context.fillStyle = css(mix(colour, WHITE, 0.65));
  disc(context, x - radius * 0.25, y + radius * 0.3, radius * 0.38);
}

export function drawAnchors(context: CanvasRenderingContext2D, camera: Camera, fragments: readonly Fragment[]): void {
  const radius = boltRadius(camera);
  context.lineJoin = "round";
  context.lineWidth = radius * 0.3;
  for (const { anchors, x, y, angle } of fragments) {
    if (anchors.length === 0) continue;
    camera.useMetres(context, x, y, angle);
    context.strokeStyle = css(mix(STEEL, BLACK, 0.7));
    for (const anchor of anchors) {
      context.beginPath();
      for (let corner = 0; corner < 6; corner++) {
        const bearing = (corner * TURN) / 6;
        context.lineTo(anchor.x + Math.cos(bearing) * radius * 1.15, anchor.y + Math.sin(bearing) * radius * 1.15);
      }
      context.closePath();
      context.fillStyle = css(STEEL);
      context.fill();
      context.stroke();
      context.fillStyle = css(mix(STEEL, BLACK, 0.45));
      disc(context, anchor.x, anchor.y, radius * 0.42);
    }
  }
}

/** The sliders' rails, which lie behind the fragments that run on them. */
export function drawRails(context: CanvasRenderingContext2D, camera: Camera, joints: readonly Joint[]): void {
  const radius = boltRadius(camera);
  camera.useMetres(context);
  for (const { kind, line, colour } of joints) {
    if (kind !== "slider") continue;
    const rail = lineThrough(line);
    strokeEdged(context, rail, radius * 2, mix(colour, BLACK, 0.45));
    context.lineWidth = radius * 0.8;
    context.strokeStyle = css(mix(colour, BLACK, 0.85));
    context.stroke(rail);
  }
}

export function drawJoints(context: CanvasRenderingContext2D, camera: Camera, joints: readonly Joint[]): void {
  const radius = boltRadius(camera);
  camera.useMetres(context);
  for (const joint of joints) {
    const { kind, a, colour } = joint;
    if (kind === "spring") drawSpring(context, joint, radius);
    if (kind === "slider") drawPin(context, a.at, radius, colour);
    if (kind === "weld") drawWeld(context, a.at, radius * 1.3, colour);
    if (kind === "hinge") {
      drawPin(context, a.at, radius * 1.5, mix(colour, BLACK, 0.15));
      drawPin(context, a.at, radius * 0.6, colour);
    }
  }
}

function drawSpring(context: CanvasRenderingContext2D, { a, b, length, colour }: Joint, radius: number): void {
  const [from, to] = [a.at, b.at];
  const span = distance(from, to) || 1;
  const beside = (share: number, offset: number): Vec2 => ({
    x: from.x + (to.x - from.x) * share - ((to.y - from.y) / span) * offset,
    y: from.y + (to.y - from.y) * share + ((to.x - from.x) / span) * offset,
  });
  // The number of bends goes by the length at rest, so they spread as the spring stretches.
  const bends = Math.min(Math.max(Math.round(length / (radius * 1.5)), 6), 40);
  const coil = Array.from({ length: bends }, (_, bend) =>
    beside(0.12 + (0.76 * (bend + 0.5)) / bends, radius * (bend % 2 ? 1.7 : -1.7)),
  );
  strokeEdged(context, lineThrough([from, beside(0.12, 0), ...coil, beside(0.88, 0), to]), radius * 0.5, colour);
  for (const end of [from, to]) drawPin(context, end, radius * 0.85, colour);
}

/** A square plate with a cross on it. */
function drawWeld(context: CanvasRenderingContext2D, { x, y }: Vec2, half: number, colour: number): void {
  context.fillStyle = css(colour);
  context.fillRect(x - half, y - half, 2 * half, 2 * half);
  context.beginPath();
  context.rect(x - half, y - half, 2 * half, 2 * half);
  for (const reach of [-half / 2, half / 2]) {
    context.moveTo(x - half / 2, y - reach);
    context.lineTo(x + half / 2, y + reach);
  }
  context.lineWidth = half * 0.25;
  context.strokeStyle = css(mix(colour, BLACK, 0.7));
  context.stroke();
}
