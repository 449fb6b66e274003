// Between the world (metres, y up) and the picture (CSS pixels, y down).
import type { Extent, Scenery, Vec2 } from "kerf-client";

const MARGIN = 0.012; // Of the view's width, so that the arena's own walls show.
const MAX_SKY = 1.4; // Of the view's height: what a tall screen may show above an arena with no walls or backdrop.
const MAX_DENSITY = 2; // More pixels than this cost frames, and cannot be seen on what moves.

export class Camera {
  readonly view: Extent;
  readonly width: number;
  readonly height: number;
  /** Pixels in a metre. */
  readonly scale: number;
  /** A sixteenth of the view's width, in metres. Effects are sized by it, to suit an arena of any size. */
  readonly unit: number;
  readonly density = Math.min(devicePixelRatio, MAX_DENSITY);
  private readonly origin: Vec2;

  /** The largest picture of the arena that fits the available space. */
  constructor({ view, walls, backdrop }: Scenery, roomWidth: number, roomHeight: number) {
    this.view = view;
    const sky = walls.length === 0 && !backdrop ? MAX_SKY : 0;
    const viewWidth = view.high.x - view.low.x;
    const margin = viewWidth * MARGIN;
    const wide = viewWidth + 2 * margin;
    const high = view.high.y - view.low.y + margin;
    this.unit = viewWidth / 16;
    this.scale = Math.min(Math.max(roomWidth, 1) / wide, Math.max(roomHeight, 1) / high);
    this.width = Math.ceil(wide * this.scale);
    this.height = Math.ceil(Math.min(Math.max(roomHeight, 1), high * this.scale * (1 + sky)));
    this.origin = { x: (margin - view.low.x) * this.scale, y: this.height + (view.low.y - margin) * this.scale };
  }

  /** Whether the picture is too small for writing that the player can do without. */
  get cramped(): boolean {
    return this.unit * this.scale < 30;
  }

  toPicture({ x, y }: Vec2): Vec2 {
    return { x: this.origin.x + x * this.scale, y: this.origin.y - y * this.scale };
  }

  toWorld({ x, y }: Vec2): Vec2 {
    return { x: (x - this.origin.x) / this.scale, y: (this.origin.y - y) / this.scale };
  }

  fit(canvas: HTMLCanvasElement): void {
    canvas.width = Math.round(this.width * this.density);
    canvas.height = Math.round(this.height * this.density);
  }

  usePixels(context: CanvasRenderingContext2D): void {
    context.setTransform(this.density, 0, 0, this.density, 0, 0);
  }

  /** Draws in metres from now on: in world coordinates, or relative to a body at that position and angle. */
  useMetres(context: CanvasRenderingContext2D, x = 0, y = 0, angle = 0): void {
    const { density, origin, scale } = this;
    const cos = Math.cos(angle) * scale * density;
    const sin = Math.sin(angle) * scale * density;
    context.setTransform(cos, -sin, -sin, -cos, (origin.x + x * scale) * density, (origin.y - y * scale) * density);
  }
}
