// Cosmetic effects: stains, sparks, blasts and points that pop up.
import type { Vec2 } from "kerf-client";

import type { Camera } from "./camera.js";
import { css, mix, WHITE } from "./colours.js";
import { prefersStillness } from "./dom.js";
import { between, disc, TURN, write } from "./drawing.js";
import { Passing } from "./passing.js";

const SPARK_SECONDS = 0.7;

export interface Popup {
  readonly at: Vec2;
  readonly points: number;
  readonly label: string;
  readonly colour: number;
  /** The player's own points are larger than other people's. */
  readonly prominent: boolean;
}

export class Effects {
  private readonly stains = new Passing<{ path: Path2D; fill: string }>(1800, 16);
  private readonly sparks = new Passing<{ from: Vec2; velocity: Vec2; size: number; fill: string }>(
    SPARK_SECONDS * 1000,
    360,
  );
  private readonly blasts = new Passing<{ at: Vec2; radius: number }>(520, 6);
  private readonly popups = new Passing<Popup>(950, 24);
  private readonly lists = [this.stains, this.sparks, this.blasts, this.popups];

  get idle(): boolean {
    return this.lists.every((list) => list.empty);
  }

  clear(): void {
    for (const list of this.lists) list.clear();
  }

  /** `size` is about the radius of what burst, in metres. */
  burst(from: Vec2, colour: number, size: number, count: number, now: number): void {
    for (let spark = 0; spark < count; spark++) {
      const [angle, speed] = [between(0, TURN), between(1.5, 7) * size];
      const velocity = { x: Math.cos(angle) * speed, y: Math.sin(angle) * speed };
      const fill = css(mix(colour, WHITE, between(0, 0.35)));
      this.sparks.add({ from, velocity, size: between(0.04, 0.12) * size, fill }, now);
    }
  }

  stain(at: Vec2, colour: number, size: number, now: number): void {
    const path = new Path2D();
    for (let drop = 0; drop < 18; drop++) {
      // The further a drop flew, the smaller it is.
      const [angle, flown] = [between(0, TURN), between(0.15, 1.15)];
      const [x, y] = [at.x + Math.cos(angle) * flown * size, at.y + Math.sin(angle) * flown * size];
      const radius = size * (0.03 + 0.4 * (1.15 - flown) ** 2);
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, TURN);
    }
    this.stains.add({ path, fill: css(colour) }, now);
  }

  blast(at: Vec2, radius: number, now: number): void {
    this.blasts.add({ at, radius }, now);
    this.burst(at, 0xffb347, radius * 0.3, 40, now);
  }

  popUp(popup: Popup, now: number): void {
    this.popups.add(popup, now);
  }

  drawBehind(context: CanvasRenderingContext2D, camera: Camera, now: number): void {
    camera.useMetres(context);
    this.stains.each(now, ({ path, fill }, age) => {
      context.globalAlpha = 0.3 * (1 - age) ** 1.5;
      context.fillStyle = fill;
      context.fill(path);
    });
    context.globalAlpha = 1;
  }

  drawInFront(context: CanvasRenderingContext2D, camera: Camera, gravity: Vec2, now: number): void {
    camera.useMetres(context);
    this.sparks.each(now, ({ from, velocity, size, fill }, age) => {
      const time = age * SPARK_SECONDS;
      const x = from.x + (velocity.x + (gravity.x * time) / 2) * time;
      const y = from.y + (velocity.y + (gravity.y * time) / 2) * time;
      context.fillStyle = fill;
      disc(context, x, y, size * (1 - age * age));
    });
    this.blasts.each(now, ({ at, radius }, age) => drawBlast(context, camera, at, radius, age));
    camera.usePixels(context);
    this.popups.each(now, (popup, age) => drawPopup(context, camera, popup, age));
    context.globalAlpha = 1;
  }
}

function drawBlast(context: CanvasRenderingContext2D, camera: Camera, at: Vec2, radius: number, age: number): void {
  const left = 1 - age;
  const reach = radius * (1 - 0.85 * left ** 3);
  if (!prefersStillness.matches) {
    camera.usePixels(context);
    context.fillStyle = css(0xffd9b0, 0.22 * left ** 4);
    context.fillRect(0, 0, camera.width, camera.height);
    camera.useMetres(context);
  }
  const fire = context.createRadialGradient(at.x, at.y, 0, at.x, at.y, reach);
  fire.addColorStop(0, css(WHITE, left));
  fire.addColorStop(0.3, css(0xffc247, 0.85 * left));
  fire.addColorStop(1, css(0xff3b3b, 0));
  context.fillStyle = fire;
  disc(context, at.x, at.y, reach);
  context.lineWidth = radius * 0.03 * left;
  context.strokeStyle = css(0xffe9c4, left);
  context.stroke();
}

function drawPopup(context: CanvasRenderingContext2D, camera: Camera, popup: Popup, age: number): void {
  const base = Math.max(camera.unit * camera.scale, 42);
  const size = base * (popup.prominent ? 0.5 : 0.3) * Math.min(0.6 + age * 4, 1);
  const { x, y } = camera.toPicture(popup.at);
  const within = (value: number, limit: number, edge: number): number => Math.min(Math.max(value, edge), limit - edge);
  const at = {
    x: within(x, camera.width, size * 1.5),
    y: within(y, camera.height, base * 1.1) - base * 0.8 * Math.sqrt(age),
  };
  const fill = css(popup.points < 0 ? 0xff5a5a : mix(popup.colour, WHITE, 0.25));
  context.globalAlpha = Math.min(1, 3 * (1 - age));
  if (popup.points === 0) {
    const small = size * 0.8;
    const halfWidth = small * Math.min(0.33 * popup.label.length, 6);
    write(context, popup.label, { x: within(x, camera.width, halfWidth), y: at.y }, small, fill);
    return;
  }
  write(context, popup.points < 0 ? `−${-popup.points}` : `+${popup.points}`, at, size, fill);
  if (popup.prominent && popup.label) {
    write(context, popup.label.toUpperCase(), { x: at.x, y: at.y + size * 0.8 }, Math.max(size * 0.42, 10), css(WHITE));
  }
}
