// The trails that blades leave, and the line of a stroke that is still being aimed.
import type { Vec2 } from "kerf-client";

import type { Camera } from "./camera.js";
import { css, mix, WHITE } from "./colours.js";
import { disc, distance, write } from "./drawing.js";

const LIFETIME = 300;
const MAX_TRAILS = 64;
const MAX_MARKS = 128; // In one trail.

export interface Wielder {
  readonly player: number;
  readonly colour: number;
  /** Written beside the blade; "" for the player's own. */
  readonly name: string;
}

interface Trail {
  readonly wielder: Wielder;
  marks: (Vec2 & { readonly made: number })[];
  open: boolean;
}

export class Blades {
  private trails: Trail[] = [];
  private aim: { readonly colour: number; readonly points: readonly Vec2[] } | null = null;

  get idle(): boolean {
    return this.trails.length === 0 && !this.aim;
  }

  /** Draws a player's blade on through the points. Unless it `continues`, their next starts a new trail. */
  extend(wielder: Wielder, points: readonly Vec2[], continues: boolean, now: number): void {
    let trail = this.trails.find((each) => each.open && each.wielder.player === wielder.player);
    if (!trail) {
      trail = { wielder, marks: [], open: true };
      this.trails = [...this.trails.slice(1 - MAX_TRAILS), trail];
    }
    trail.marks = [...trail.marks, ...points.map(({ x, y }) => ({ x, y, made: now }))].slice(-MAX_MARKS);
    trail.open = continues;
  }

  /** With no points, it hides the line. */
  showAim(colour: number, points: readonly Vec2[]): void {
    this.aim = points.length > 0 ? { colour, points } : null;
  }

  clear(): void {
    this.trails = [];
  }

  draw(context: CanvasRenderingContext2D, camera: Camera, now: number): void {
    camera.usePixels(context);
    for (const trail of this.trails) trail.marks = trail.marks.filter(({ made }) => now - made < LIFETIME);
    this.trails = this.trails.filter(({ marks }) => marks.length > 0);
    for (const trail of this.trails) drawTrail(context, camera, trail, now);
    if (this.aim)
      drawAim(
        context,
        this.aim.points.map((point) => camera.toPicture(point)),
        this.aim.colour,
      );
  }
}

function drawTrail(context: CanvasRenderingContext2D, camera: Camera, { wielder, marks }: Trail, now: number): void {
  const spine = subdivided(marks.map((mark) => camera.toPicture(mark)));
  const tip = spine[spine.length - 1];
  if (!tip || spine.length < 3) return;
  const life = 1 - (now - (marks[marks.length - 1]?.made ?? 0)) / LIFETIME;
  const size = Math.max(camera.unit * camera.scale, 45);
  const width = size * (wielder.name ? 0.06 : 0.085) * Math.sqrt(life);

  context.fillStyle = css(wielder.colour, 0.22);
  fillRibbon(context, spine, width * 2.2);
  context.fillStyle = css(wielder.colour);
  fillRibbon(context, spine, width);
  context.fillStyle = css(mix(wielder.colour, WHITE, 0.85));
  fillRibbon(context, spine, width * 0.4);
  if (wielder.name && !camera.cramped) {
    write(context, wielder.name, { x: tip.x, y: tip.y - size * 0.22 }, Math.max(size * 0.18, 10), css(wielder.colour));
  }
}

/** With points every few pixels, so that even a straight stroke can swell and taper. */
function subdivided(points: readonly Vec2[]): Vec2[] {
  const spine = points.slice(0, 1);
  for (const to of points) {
    const from = spine[spine.length - 1] ?? to;
    const steps = Math.min(Math.ceil((distance(from, to) - 2) / 14), 24);
    for (let step = 1; step <= steps; step++) {
      spine.push({ x: from.x + ((to.x - from.x) * step) / steps, y: from.y + ((to.y - from.y) * step) / steps });
    }
  }
  return spine;
}

/** Pointed at both ends, and widest near the tip. */
function fillRibbon(context: CanvasRenderingContext2D, spine: readonly Vec2[], halfWidth: number): void {
  const farSide: Vec2[] = [];
  context.beginPath();
  spine.forEach((point, index) => {
    const before = spine[index - 1] ?? point;
    const after = spine[index + 1] ?? point;
    const swell = Math.sin(Math.PI * (index / (spine.length - 1)) ** 2);
    const reach = (halfWidth * swell) / (distance(before, after) || 1);
    const [x, y] = [(before.y - after.y) * reach, (after.x - before.x) * reach];
    context.lineTo(point.x + x, point.y + y);
    farSide.push({ x: point.x - x, y: point.y - y });
  });
  for (const { x, y } of farSide.reverse()) context.lineTo(x, y);
  context.fill();
}

function drawAim(context: CanvasRenderingContext2D, points: readonly Vec2[], colour: number): void {
  context.beginPath();
  for (const { x, y } of points) context.lineTo(x, y);
  context.lineJoin = "round";
  context.lineWidth = 5;
  context.strokeStyle = "#0e0c1a90";
  context.stroke();
  context.setLineDash([9, 6]);
  context.lineWidth = 2.5;
  context.strokeStyle = css(mix(colour, WHITE, 0.6));
  context.stroke();
  context.setLineDash([]);
  context.fillStyle = css(colour);
  for (const end of [points[0], points[points.length - 1]]) if (end) disc(context, end.x, end.y, 5);
}
