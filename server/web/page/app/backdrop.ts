// What never moves: a cutting mat, the zones and the walls. It is painted once for each size of the picture.
import type { Scenery, Zone } from "kerf-client";

import type { Camera } from "./camera.js";
import { BLACK, css, mix, WHITE } from "./colours.js";
import { pathOf, write } from "./drawing.js";

export function paintBackdrop(context: CanvasRenderingContext2D, camera: Camera, scenery: Scenery): void {
  paintMat(context, camera, scenery.background);
  for (const zone of scenery.zones) paintZone(context, camera, zone);

  // Edges first, so that walls that overlap show as one.
  camera.useMetres(context);
  context.lineJoin = "round";
  context.lineWidth = 3 / camera.scale;
  for (const { rings, colour } of scenery.walls) {
    context.strokeStyle = css(mix(colour, WHITE, 0.22));
    context.stroke(pathOf(rings));
  }
  for (const { rings, colour } of scenery.walls) {
    context.fillStyle = css(colour);
    context.fill(pathOf(rings), "evenodd");
  }
}

function paintMat(context: CanvasRenderingContext2D, camera: Camera, colour: number): void {
  const { width, height } = camera;
  camera.usePixels(context);
  const light = context.createRadialGradient(
    width / 2,
    height * 0.7,
    0,
    width / 2,
    height * 0.7,
    Math.max(width, height) * 0.7,
  );
  light.addColorStop(0, css(mix(colour, 0x9f8cff, 0.16)));
  light.addColorStop(1, css(mix(colour, BLACK, 0.08)));
  context.fillStyle = light;
  context.fillRect(0, 0, width + 1, height + 1);

  const origin = camera.toPicture(camera.view.low);
  const rule = (step: number, alpha: number): void => {
    context.fillStyle = css(WHITE, alpha);
    for (let x = origin.x % step; x < width; x += step) context.fillRect(Math.round(x), 0, 1, height);
    for (let y = origin.y % step; y < height; y += step) context.fillRect(0, Math.round(y), width, 1);
  };
  const square = Math.max(camera.unit * camera.scale, 4);
  rule(square, 0.028);
  rule(square * 4, 0.035);
}

function paintZone(context: CanvasRenderingContext2D, camera: Camera, { outline, colour, label }: Zone): void {
  const xs = outline.map(({ x }) => x);
  const ys = outline.map(({ y }) => y);
  const [bottom, top] = [Math.min(...ys), Math.max(...ys)];
  const path = pathOf([outline]);
  camera.useMetres(context);
  const glow = context.createLinearGradient(0, bottom, 0, top);
  glow.addColorStop(0, css(colour, 0.95));
  glow.addColorStop(1, css(colour, 0.3));
  context.fillStyle = glow;
  context.fill(path);

  camera.usePixels(context);
  const middle = camera.toPicture({ x: (Math.min(...xs) + Math.max(...xs)) / 2, y: (bottom + top) / 2 });
  const size = Math.max(11, Math.min(camera.unit * 0.55, (top - bottom) * 0.6) * camera.scale);
  write(context, label, middle, size, css(mix(colour, WHITE, 0.8)));
}
