// Ropes and a designer's own art, in Chromium against the built server.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it, type TestContext } from "node:test";

import type { GameOptions } from "kerf-client";
import type { Browser, BrowserContext } from "playwright-core";

import { Server } from "./programs.js";
import { eventually, launchChromium, type Position, Tab } from "./tab.js";
import { PICTURES, ROPE, writeWorldArenas } from "./world_arenas.js";

type Spot = readonly [x: number, y: number, colour: string];

/** The sign's two pixels meet at x = 0, where smoothing would blend them. */
const sign = ([left, right]: readonly [string, string]): Spot[] => [
  [-0.1, 5, left],
  [0.1, 5, right],
];
const SCENERY: Spot[] = [
  [-0.1, 8, PICTURES.sky[0]],
  [0.1, 8, PICTURES.sky[1]],
  // The wall stands on end, so its two tiles run upwards.
  ...[2.5, 4.9].map((y): Spot => [6, y, PICTURES.brick[0]]),
  ...[3.1, 5.5].map((y): Spot => [6, y, PICTURES.brick[1]]),
];

function shows(tab: Tab, spots: Spot[], layer?: "backdrop"): Promise<void> {
  return eventually(async () => {
    for (const [x, y, colour] of spots) assert.equal(await tab.colourAt([x, y], layer), colour, `at ${x}, ${y}`);
  });
}

function drag(tab: Tab, ...coordinates: number[]): Promise<void> {
  return tab.drag(...coordinates.flatMap((x, i): Position[] => (i % 2 ? [] : [[x, coordinates[i + 1] ?? 0]])));
}

describe("worlds on the page", () => {
  const folder = mkdtempSync(join(tmpdir(), "kerf-browser-"));
  const server = new Server(join(folder, "data"), ["--arenas", join(folder, "arenas")]);
  let browser: Browser;
  let desktop: BrowserContext;

  before(async () => {
    browser = await launchChromium();
    desktop = await browser.newContext({ viewport: { width: 900, height: 500 } });
    await writeWorldArenas(join(folder, "arenas"), await desktop.newPage());
    await server.start();
  });
  after(async () => {
    await server.kill();
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  /** The test fails if anything reaches the tab's console. */
  async function blankTab(t: TestContext, device = desktop): Promise<Tab> {
    const tab = await Tab.open(device, "about:blank");
    t.after(async () => {
      await tab.page.close();
      assert.deepEqual(tab.complaints, []);
    });
    return tab;
  }

  async function play(tab: Tab, arena: string): Promise<Tab> {
    await tab.page.goto(`${server.url}/#join=${await server.openRoom(arena)}`, { waitUntil: "domcontentloaded" });
    await tab.inPlay();
    return tab;
  }

  it("draws a rope over its load, and drops the load when a drag cuts the rope, but not a chain", async (t) => {
    const tab = await play(await blankTab(t), "crane");
    for (const y of [6.5, 4.5]) {
      await eventually(async () => {
        const colours = [];
        for (let step = 0; step < 12; step++) colours.push(await tab.colourAt([0, y + step / 40]));
        assert.ok(colours.includes(ROPE), colours.join());
      });
    }
    await drag(tab, -1, 6.5, 5, 6.5);
    await eventually(async () => assert.deepEqual((await tab.pieces()).map(({ at }) => Math.round(at[1])), [1, 4]));
    await shows(tab, [
      [0, 7.5, "nothing"],
      [0, 1.5, "#4080c0"],
    ]);
    assert.notEqual(await tab.colourAt([4, 8]), "nothing");
  });

  it("shows only straight drags where the arena demands them, and a refusal's reason as text", async (t) => {
    const tab = await play(await blankTab(t), "crane");
    await tab.page.locator("#straight").waitFor({ state: "hidden" });
    await tab.hold([-7, 2], [-5, 6], [-3, 2]);
    await eventually(async () => {
      const colours = await Promise.all([-5.2, -5.1, -5, -4.9].map((x) => tab.colourAt([x, 2])));
      assert.ok(colours.some((colour) => colour !== "nothing"));
      assert.equal(await tab.colourAt([-5, 6]), "nothing");
    });
    await tab.page.mouse.up();
    await tab.sees("#toast", "Nothing came apart");

    // No built-in mode refuses a stroke, so this hands the page a result as the library would.
    await tab.read(({ view }) => {
      const result = { id: 9, outcome: "refused", reason: "<b>No cuts left", cuts: 0, points: 0, lost: false } as const;
      (view as unknown as { options: GameOptions }).options.onResult?.(result);
    });
    await tab.sees("#toast", "<b>No cuts left");
  });

  it("draws a backdrop and a wall's picture that arrive late, crisp pixels, bolts and the cut picture", async (t) => {
    const tab = await blankTab(t);
    let release = (): void => undefined;
    const released = new Promise<void>((resolve) => (release = resolve));
    await tab.page.route("**/v1/sprites/*", (route) => released.then(() => route.continue()));
    await play(tab, "studio");
    assert.notEqual(await tab.colourAt([-0.1, 8], "backdrop"), PICTURES.sky[0]);
    release();
    await shows(tab, SCENERY, "backdrop");
    await shows(tab, sign(PICTURES.whole));
    assert.notEqual(await tab.colourAt([1.8, 5.8]), PICTURES.whole[1]);
    await drag(tab, 1, 7, 1, 3);
    await shows(tab, sign(PICTURES.cut));
  });

  it("plays a cut's sound, unless it was muted, which it remembers", async (t) => {
    const tab = await blankTab(t);
    await tab.page.addInitScript(() => {
      const played: unknown[] = [];
      Object.assign(window, { played });
      AudioBufferSourceNode.prototype.start = function (this: AudioBufferSourceNode) {
        played.push(this.buffer?.duration);
      };
    });
    const played = (): Promise<number[]> => tab.page.evaluate("played");
    await play(tab, "studio");
    // The first cuts may come before the sound is decoded, or before the browser has started its audio.
    let x = 1.7;
    await eventually(async () => {
      const count = (await tab.pieces()).length;
      x -= 0.2;
      await drag(tab, x, 7, x, 3.8);
      await eventually(async () => assert.ok((await tab.pieces()).length > count));
      assert.equal((await played())[0]?.toFixed(2), "0.05");
    });

    await tab.page.keyboard.press("Escape");
    await tab.page.getByRole("button", { name: "Sound", pressed: true }).click();
    await tab.page.reload();
    await tab.inPlay();
    const count = (await tab.pieces()).length;
    await drag(tab, -1.3, 7, -1.3, 3.8);
    await eventually(async () => assert.ok((await tab.pieces()).length > count));
    await tab.page.keyboard.press("Escape");
    await tab.page.getByRole("button", { name: "Sound", pressed: false }).waitFor();
    assert.deepEqual(await played(), []);
  });

  it("shows a replay's pictures after the server has restarted without its arena", async (t) => {
    const player = await blankTab(t);
    await player.page.goto(`${server.url}/#play=glimpse`);
    await player.sees("#storage", "The result is saved.");
    const match = await player.read(({ view }) => view.match);
    await player.page.goto("about:blank");
    await server.kill();
    for (const path of ["arenas/studio.toml", "arenas/glimpse.toml", "data/checkpoints"]) {
      rmSync(join(folder, path), { recursive: true });
    }
    await server.start();

    // Another device, whose cache has none of the pictures.
    const tab = await blankTab(t, await browser.newContext({ viewport: { width: 900, height: 500 } }));
    await tab.page.goto(`${server.url}/#replay=${match}`);
    await shows(tab, SCENERY, "backdrop");
    await shows(tab, sign(PICTURES.whole));
  });
});
