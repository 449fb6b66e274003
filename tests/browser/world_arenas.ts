// Arenas with ropes and with a designer's own art, and the files that they name.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "playwright-core";

export const ROPE = "#d0a060";

/** Each picture is one row of pixels. */
export const PICTURES = {
  whole: ["#ff0000", "#0000ff"],
  cut: ["#00ff00", "#ffff00"],
  sky: ["#204060", "#604020"],
  brick: ["#a03010", "#10a0a0"],
} as const;

const start = (seconds: number): string => `mode = "sandbox"
seconds = ${seconds}
lobby_seconds = 0
countdown_seconds = 0
results_seconds = 900`;

const ART = `
backdrop = { picture = "sky.png", crisp = true }
sounds = { chop = "chop.wav" }
wall = [{ box = [4, 1], at = [6, 4], angle = 90, picture = "brick.png", tile = 2, crisp = true }]
place = [{ shape = "sign", at = [0, 5], anchors = [[-1.8, 0.8], [-0.8, 0.8], [1.8, 0.8]] }]

[[shape]]
name = "sign"
box = [4, 2]
picture = "whole.png"
cut_picture = "cut.png"
crisp = true
cut_sound = "chop"`;

const ARENAS = {
  crane: `${start(900)}
limits = { straight_strokes = true }
shape = [{ name = "crate", box = [2, 2], colour = "#4080c0" }]
place = [{ name = "load", shape = "crate", at = [0, 4] }, { name = "lamp", shape = "crate", at = [4, 4] }]
rope = [
  { from = [0, 8], to = "load", colour = "${ROPE}" },
  { from = [4, 8], to = "lamp", uncuttable = true },
]`,
  studio: `${start(900)}${ART}`,
  glimpse: `${start(1)}${ART}`,
};

/** A twentieth of a second of silence: 8 bits, one channel, 8 kHz. */
export function wav(): Buffer {
  const samples = Buffer.alloc(400, 128);
  const numbers = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);
  const format = numbers(16, 0x10001, 8000, 8000, 0x80001);
  const parts = ["RIFF", numbers(36 + samples.length), "WAVEfmt ", format, "data", numbers(samples.length), samples];
  return Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
}

/** The page paints the pictures. */
export async function writeWorldArenas(folder: string, page: Page): Promise<void> {
  mkdirSync(folder);
  for (const [name, text] of Object.entries(ARENAS)) writeFileSync(join(folder, `${name}.toml`), text);
  writeFileSync(join(folder, "chop.wav"), wav());
  for (const [name, row] of Object.entries(PICTURES)) {
    const png = await page.evaluate((colours) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: colours.length, height: 1 });
      const context = canvas.getContext("2d");
      if (!context) throw new Error("no canvas");
      colours.forEach((colour, x) => {
        context.fillStyle = colour;
        context.fillRect(x, 0, 1, 1);
      });
      return canvas.toDataURL().replace(/.*,/, "");
    }, row);
    writeFileSync(join(folder, `${name}.png`), Buffer.from(png, "base64"));
  }
}
