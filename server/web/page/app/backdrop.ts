// What never moves: the arena's backdrop or a cutting mat, the zones and the walls. It is painted once for each
// size of the picture, and again when one of its sprites arrives.
import type { Scenery, Sprite, Wall, Zone } from "kerf-client";

import type { Camera } from "./camera.js";
import { BLACK, css, mix, WHITE } from "./colours.js";
import { pathOf, write } from "./drawing.js";
import { patternOf, spriteAt } from "./sprites.js";

/** Gives the URLs of the sprites that it had to do without. */
export function paintBackdrop(context: CanvasRenderingContext2D, camera: Camera, scenery: Scenery): string[] {
  const { backdrop, walls } = scenery;
  paintMat(context, camera, scenery.background);
  if (backdrop) paintPicture(context, camera, backdrop);
  for (const zone of scenery.zones) paintZone(context, camera, zone);
  paintWalls(context, camera, walls);
  const sprites = [backdrop, ...walls.map(({ sprite }) => sprite)];
  return sprites.flatMap((sprite) => (sprite && !spriteAt(sprite.url) ? [sprite.url] : []));
}

function paintPicture(context: CanvasRenderingContext2D, camera: Camera, { url, scale, offset, crisp }: Sprite): void {
  const image = spriteAt(url);
  if (!image) return;
  // Only the part within the view is drawn, since the rest may be other frames of a sheet. A stretched
  // copy fills the camera's narrow margin, so that no mat shows where a side has no wall.
  const { low, high } = camera.view;
  const [across, down] = [image.naturalWidth, image.naturalHeight];
  const [left, top] = [(low.x * scale.x + offset.x) * across, (high.y * scale.y + offset.y) * down];
  const [width, height] = [(high.x - low.x) * scale.x * across, (low.y - high.y) * scale.y * down];
  const corner = camera.toPicture({ x: low.x, y: high.y });
  const far = camera.toPicture({ x: high.x, y: low.y });
  camera.usePixels(context);
  context.imageSmoothingEnabled = !crisp;
  context.save();
  context.beginPath();
  context.rect(0, 0, camera.width, camera.height);
  context.rect(corner.x + 1, corner.y + 1, far.x - corner.x - 2, far.y - corner.y - 2);
  context.clip("evenodd");
  context.drawImage(image, left, top, width, height, 0, 0, camera.width, camera.height);
  context.restore();
  context.drawImage(image, left, top, width, height, corner.x, corner.y, far.x - corner.x, far.y - corner.y);
}

function paintWalls(context: CanvasRenderingContext2D, camera: Camera, walls: readonly Wall[]): void {
  const textures = walls.map(({ sprite }) => sprite && patternOf(context, sprite, sprite.repeats));
  // Edges first, so that walls that overlap show as one.
  camera.useMetres(context);
  context.lineJoin = "round";
  context.lineWidth = 3 / camera.scale;
  for (const { rings, colour } of walls.filter((_, index) => !textures[index])) {
    context.strokeStyle = css(mix(colour, WHITE, 0.22));
    context.stroke(pathOf(rings));
  }
  walls.forEach(({ rings, colour, sprite }, index) => {
    // A path keeps the transform that it was traced with, while a pattern follows the one that it is filled with.
    camera.useMetres(context);
    context.beginPath();
    for (const ring of rings) {
      ring.forEach(({ x, y }, corner) => (corner === 0 ? context.moveTo(x, y) : context.lineTo(x, y)));
    }
    if (sprite) camera.useMetres(context, sprite.pose.x, sprite.pose.y, sprite.pose.angle);
    context.imageSmoothingEnabled = !sprite?.crisp;
    context.fillStyle = textures[index] ?? css(colour);
    context.fill("evenodd");
  });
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
