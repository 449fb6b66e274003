// An arena as the lobby offers it, with a picture made from its sprites.
import type { ArenaListing } from "kerf-client";

import { css } from "./colours.js";
import { contextOf, make } from "./dom.js";
import { TURN } from "./drawing.js";
import { lobby } from "./server.js";
import { loadSprite } from "./sprites.js";
import { clockText, howToPlay, titleOf } from "./words.js";

const WIDTH = 440;
const HEIGHT = 200;
const TINTS = new Map([
  ["frenzy", 0x6a2f7d],
  ["quarry", 0x6b5232],
  ["sandbox", 0x24587a],
]);
/** For an arena with no sprites. */
const PLAIN_SHAPES = [polygon(6, 0x4cc9a4), polygon(4, 0xffd23f), polygon(3, 0xa481f2)];
/** The first is the one that is cut. */
const SPRITE_POSES = [
  { x: 220, y: 100, size: 140, angle: -0.45 },
  { x: 78, y: 122, size: 92, angle: 0.3 },
  { x: 366, y: 112, size: 92, angle: 0.5 },
] as const;

type Paint = (context: CanvasRenderingContext2D, size: number) => void;

export function arenaCard(arena: ArenaListing, chosen: boolean): HTMLElement {
  const choice = Object.assign(make("input", ""), { type: "radio", name: "arena", value: arena.name, checked: chosen });
  const canvas = Object.assign(make("canvas", ""), { width: WIDTH, height: HEIGHT });
  void paintCover(contextOf(canvas), arena);
  const terms = `${clockText(Math.round(arena.seconds))} · up to ${arena.players.max}`;
  return make(
    "label",
    "arena",
    choice,
    canvas,
    make("div", "", make("strong", "", titleOf(arena.name, arena.title)), make("small", "", terms)),
    make("small", "", howToPlay(arena)),
  );
}

async function paintCover(context: CanvasRenderingContext2D, { mode, sprites }: ArenaListing): Promise<void> {
  const light = context.createRadialGradient(WIDTH / 2, HEIGHT, 0, WIDTH / 2, HEIGHT, WIDTH * 0.7);
  light.addColorStop(0, css(TINTS.get(mode) ?? 0x3d3a78));
  light.addColorStop(1, "#141226");
  context.fillStyle = light;
  context.fillRect(0, 0, WIDTH, HEIGHT);

  // A sandbox is shown by its last sprites, so that arenas with the same fruit do not look alike.
  const hashes = (mode === "sandbox" ? [...sprites].reverse() : sprites).slice(0, SPRITE_POSES.length);
  const images = await Promise.all(hashes.map((hash) => loadSprite(lobby.spriteUrl(hash))));
  const paints = images.length > 0 ? images.flatMap((image) => (image ? [picture(image)] : [])) : PLAIN_SHAPES;
  SPRITE_POSES.forEach(({ x, y, size, angle }, index) => {
    const paint = paints[index];
    if (!paint) return;
    context.resetTransform();
    context.translate(x, y);
    if (index === 0) {
      paintCut(context, angle, () => paint(context, paints.length === 1 ? WIDTH * 0.85 : size));
    } else {
      context.rotate(angle);
      paint(context, size);
    }
  });
}

function picture(image: HTMLImageElement): Paint {
  return (context, size) => {
    const scale = Math.min(size / image.width, Math.min(size, HEIGHT * 0.7) / image.height);
    context.drawImage(
      image,
      (-image.width * scale) / 2,
      (-image.height * scale) / 2,
      image.width * scale,
      image.height * scale,
    );
  };
}

function polygon(sides: number, colour: number): Paint {
  return (context, size) => {
    context.beginPath();
    for (let corner = 0; corner < sides; corner++) {
      context.lineTo((Math.cos((corner * TURN) / sides) * size) / 2, (Math.sin((corner * TURN) / sides) * size) / 2);
    }
    context.fillStyle = css(colour);
    context.fill();
  };
}

/** Two halves that have slid apart, and the blade between them. */
function paintCut(context: CanvasRenderingContext2D, angle: number, paint: () => void): void {
  context.rotate(angle);
  for (const side of [-1, 1]) {
    context.save();
    context.translate(side * -7, side * 8);
    context.beginPath();
    context.rect(-WIDTH, 0, 2 * WIDTH, side * HEIGHT);
    context.clip();
    context.rotate(-angle);
    paint();
    context.restore();
  }
  context.beginPath();
  context.moveTo(-150, 0);
  context.quadraticCurveTo(70, -7, 150, 0);
  context.quadraticCurveTo(70, 7, -150, 0);
  context.fillStyle = "#fff";
  context.fill();
}
