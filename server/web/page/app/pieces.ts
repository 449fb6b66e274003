// Draws fragments. A fragment's shape never changes, so its path and paint are made once and only moved.
import type { Fragment, Sprite } from "kerf-client";

import type { Camera } from "./camera.js";
import { BLACK, css, mix, WHITE } from "./colours.js";
import { disc, pathOf, radiusOf } from "./drawing.js";
import { spriteAt } from "./sprites.js";

const GLINT_TIME = 260;

interface Look {
  readonly path: Path2D;
  readonly fill: string;
  readonly edge: string;
  readonly halo: { readonly paint: CanvasGradient; readonly radius: number } | null;
  texture: CanvasPattern | null;
  glint: { readonly colour: number; readonly since: number } | null;
}

export class Pieces {
  /** Whether those last drawn would look the same if they were drawn again. */
  idle = true;
  private readonly looks = new WeakMap<Fragment, Look>();

  constructor(private readonly context: CanvasRenderingContext2D) {}

  /** Lights a new piece's outline for a moment, in the colour of whoever cut it. */
  glint(fragment: Fragment, colour: number, now: number): void {
    this.lookOf(fragment).glint = { colour, since: now };
  }

  draw(camera: Camera, fragments: readonly Fragment[], now: number): void {
    const { context } = this;
    const pixel = 1 / camera.scale;
    context.lineJoin = "bevel";
    this.idle = true;
    for (const fragment of fragments) {
      const look = this.lookOf(fragment);
      camera.useMetres(context, fragment.x, fragment.y, fragment.angle);
      if (look.halo) {
        context.globalAlpha = 0.75 + 0.25 * Math.sin(now / 110);
        context.fillStyle = look.halo.paint;
        disc(context, 0, 0, look.halo.radius);
        context.globalAlpha = 1;
      }

      // Filling the outline with the sprite masks it, at far less cost than a clip.
      if (fragment.sprite) look.texture ??= this.textureOf(fragment.sprite);
      if (look.halo || look.glint || (fragment.sprite && !look.texture)) this.idle = false;
      context.fillStyle = look.texture ?? look.fill;
      context.fill(look.path, "evenodd");
      if (!look.texture || fragment.uncuttable) {
        context.lineWidth = (fragment.uncuttable ? 2.5 : 1) * pixel;
        context.strokeStyle = look.edge;
        context.stroke(look.path);
      }

      if (look.glint) {
        const left = 1 - (now - look.glint.since) / GLINT_TIME;
        context.lineWidth = 2.5 * pixel;
        context.strokeStyle = css(mix(look.glint.colour, WHITE, 0.5), Math.max(left, 0));
        context.stroke(look.path);
        if (left <= 0) look.glint = null;
      }
    }
  }

  /** For debugging: what the physics has, orange while it is awake and blue while it sleeps. */
  drawParts(camera: Camera, fragments: readonly Fragment[]): void {
    const { context } = this;
    context.lineWidth = 1 / camera.scale;
    for (const fragment of fragments) {
      camera.useMetres(context, fragment.x, fragment.y, fragment.angle);
      context.fillStyle = fragment.asleep ? "#10306ec0" : "#2a1400a0";
      context.fill(this.lookOf(fragment).path, "evenodd");
      context.strokeStyle = fragment.asleep ? "#7cc4ff" : "#ffb347";
      context.stroke(pathOf(fragment.parts));
    }
  }

  private lookOf(fragment: Fragment): Look {
    let look = this.looks.get(fragment);
    if (!look) {
      look = {
        path: pathOf(fragment.rings),
        fill: css(fragment.colour),
        edge: css(fragment.uncuttable ? mix(fragment.colour, WHITE, 0.7) : mix(fragment.colour, BLACK, 0.55)),
        halo: fragment.bomb ? this.haloOf(radiusOf(fragment.rings) * 1.7) : null,
        texture: null,
        glint: null,
      };
      this.looks.set(fragment, look);
    }
    return look;
  }

  private haloOf(radius: number): Look["halo"] {
    const paint = this.context.createRadialGradient(0, 0, radius * 0.3, 0, 0, radius);
    paint.addColorStop(0, "#ff3b3bd0");
    paint.addColorStop(1, "#ff3b3b00");
    return { paint, radius };
  }

  private textureOf({ url, extent: { low, high } }: Sprite): CanvasPattern | null {
    const image = spriteAt(url);
    if (!image) return null;
    const pattern = this.context.createPattern(image, "no-repeat");
    pattern?.setTransform({
      a: (high.x - low.x) / image.naturalWidth,
      d: (low.y - high.y) / image.naturalHeight,
      e: low.x,
      f: high.y,
    });
    return pattern;
  }
}
