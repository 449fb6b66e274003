// The built-in rope puzzle and duel, played in Chromium on a desktop and a phone.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it, type TestContext } from "node:test";

import type { Game } from "kerf-client";
import type { Browser, BrowserContextOptions } from "playwright-core";

import { Server } from "./programs.js";
import { eventually, launchChromium, type Position, Tab } from "./tab.js";

const BUILT_IN = join(process.env.KERF_TEST_DATA ?? "", "../../server/arenas/builtin");
const DESKTOP = { viewport: { width: 900, height: 560 } };
const PHONE = { viewport: { width: 390, height: 750 }, hasTouch: true, isMobile: true };

/** A straight stroke: with a finger on the phone, and with the mouse elsewhere. */
async function cut(tab: Tab, from: Position, to: Position): Promise<void> {
  if (tab.page.viewportSize()?.width !== PHONE.viewport.width) return tab.drag(from, to);
  const session = await tab.page.context().newCDPSession(tab.page);
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [await tab.pixelOf(from)] });
  await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [await tab.pixelOf(to)] });
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

function playsRound(tab: Tab, number: number): Promise<void> {
  return eventually(async () => {
    assert.deepEqual(await tab.read(({ view }) => [view.round.number, view.round.phase]), [number, "play"]);
    await tab.inPlay();
  });
}

/** The texts that the mode has for this tab, those on the field too. */
function texts(tab: Tab): Promise<string[]> {
  return tab.read(({ view }) => view.prompts.flatMap((prompt) => (prompt.kind === "text" ? [prompt.text] : [])));
}

describe("the built-in games", () => {
  const folder = mkdtempSync(join(tmpdir(), "kerf-browser-"));
  const arenas = join(folder, "arenas");
  const server = new Server(join(folder, "data"), ["--arenas", arenas]);
  let browser: Browser;

  before(async () => {
    // The duel is shortened to two dishes, with a clock that a busy machine cannot run out.
    cpSync(BUILT_IN, arenas, { recursive: true });
    const duel = readFileSync(join(arenas, "duel.toml"), "utf8")
      .replace("shares = [2, 2, 3, 4]", "shares = [2, 2]")
      .replace("seconds_a_share = 5", "seconds_a_share = 50")
      .replace("pause_seconds = 2.5", "pause_seconds = 1")
      .replace("countdown_seconds = 2", "countdown_seconds = 0\nresults_seconds = 600");
    writeFileSync(join(arenas, "duel.toml"), duel);
    browser = await launchChromium();
    await server.start();
  });
  after(async () => {
    await server.kill();
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  /** The test fails if anything reaches the tab's console. */
  async function visit(t: TestContext, device: BrowserContextOptions, arena: string): Promise<Tab> {
    const context = await browser.newContext(device);
    const tab = await Tab.open(context, `${server.url}/#play=${arena}`);
    t.after(async () => {
      await context.close();
      assert.deepEqual(tab.complaints, []);
    });
    return tab;
  }

  it("takes two players through the puzzle's first level, and lets them retry the second", async (t) => {
    const phone = await visit(t, PHONE, "puzzle");
    const desktop = await visit(t, DESKTOP, "puzzle");
    for (const tab of [phone, desktop]) await playsRound(tab, 1);
    await cut(phone, [-1, 9.5], [1, 9.5]);

    for (const tab of [phone, desktop]) await playsRound(tab, 2);
    await desktop.sees("body", "Level 2: Swing");
    await cut(desktop, [-4.5, 9.5], [-3, 10]);
    await phone.sees("#texts", "Cuts: 1");
    await phone.page.getByRole("button", { name: "Retry" }).tap();

    await playsRound(desktop, 3);
    await desktop.sees("body", "Level 2: Swing");
    await desktop.sees("#texts", "☆☆☆ Cuts: 2");
  });

  it("plays a duel to its end, which the fairer cutter wins", async (t) => {
    const fair = await visit(t, PHONE, "duel");
    await eventually(async () => assert.ok(await fair.read(({ view }) => (view as Game).player)));
    const careless = await visit(t, DESKTOP, "duel");
    for (const dish of [1, 2]) {
      for (const tab of [fair, careless]) {
        await tab.sees("#texts", `Dish ${dish} of 2`);
        await eventually(async () => assert.ok((await texts(tab)).includes("Your turn: cut 2 equal shares")));
        await tab.hasPieces(1);
        const x = ((await tab.pieces())[0]?.at[0] ?? 0) + (tab === fair ? 0 : 1);
        await cut(tab, [x, 1], [x, 10]);
      }
    }
    await fair.sees("#results-title", "You win!");
    const shares = (await texts(careless)).filter((text) => text.endsWith("%")).map(parseFloat);
    assert.ok(Math.abs(shares.reduce((sum, share) => sum + share, 0) - 100) < 0.5, shares.join());
  });
});
