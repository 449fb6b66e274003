// What a game's developer does: pack the library, install it, compile against it, and play.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";

import { RealServer } from "./real_server.js";
import { dataPath, recordedFrames } from "./streams.js";

// This test is bundled into the build folder, two steps below the page's packages.
const PACKAGES = fileURLToPath(new URL("../../node_modules", import.meta.url));

const GAME = `
import { type BrowserGlobals, browserPlatform, connect, type Fragment } from "kerf-client";

export function play(server: string, WebSocket: BrowserGlobals["WebSocket"], report: (text: string) => void) {
  const platform = browserPlatform({ WebSocket });
  const game = connect({ server, platform, name: "Ada", arena: "plank" });
  let stroke = 0;
  (function frame() {
    const fragments: readonly Fragment[] = game.advance().fragments;
    if (fragments.length === 1) stroke ||= game.stroke([{ x: 0, y: 3 }, { x: 0, y: -1 }]);
    if (fragments.length === 2) game.leave();
    if (game.status.state !== "ended") platform.after(16, frame);
    else report(game.status.code + " " + fragments.map(({ mesh }) => mesh.indices.length / 3).join());
  })();
}
// @ts-expect-error The types must be more than "any".
export const wrong: Fragment["mesh"] = 1;
`;

test("the packed library installs alone, has types that need no DOM, and plays from Node", async (context) => {
  const server = await new RealServer().start();
  context.after(() => server.remove());
  const page = join(server.folder, "kerf/server/web/page");
  const project = join(server.folder, "game");
  const run = (cwd: string, program: string, ...words: string[]) =>
    execFileSync(program, words, { cwd, encoding: "utf8", timeout: 300_000 });

  const filter = (path: string) => !/\/(node_modules|generated|dist)$/.test(path);
  for (const path of ["clients/typescript", "server/web/page", "protocol/kerf.fbs", "LICENSE"]) {
    cpSync(dataPath("../..", path), join(server.folder, "kerf", path), { recursive: true, filter });
  }
  symlinkSync(PACKAGES, join(page, "node_modules"));
  const pack = (cwd: string, folder: string) =>
    join(cwd, run(cwd, "npm", "pack", "--silent", folder).trim().split("\n").pop() ?? "");
  const tarball = pack(page, "./client");

  // The library's own folder has a manifest too. The two may differ only in the path to the build script.
  const contents = (file: string) => run(page, "tar", "-xzOf", file).replace(/"prepack": .*/, "");
  assert.equal(contents(pack(join(server.folder, "kerf/clients/typescript"), ".")), contents(tarball));

  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  writeFileSync(join(project, "game.ts"), GAME);
  run(project, "npm", "install", "--offline", "--no-audit", "--no-fund", "--silent", tarball);
  const installed = (file: string) => readFileSync(join(project, "node_modules/kerf-client", file), "utf8");
  assert.match(installed("package.json"), /"license": "MIT"/);
  assert.match(installed("LICENSE"), /^MIT License/);
  const strictly = "--strict --module nodenext --target es2020 --lib es2020 game.ts".split(" ");
  run(project, process.execPath, join(PACKAGES, "typescript/bin/tsc"), ...strictly);

  const main = `import WebSocket from "${PACKAGES}/ws/wrapper.mjs"; import { play } from "./game.js";
    play("${server.server}", WebSocket, console.log);`;
  assert.equal(run(project, process.execPath, "--input-type=module", "--eval", main), "left 2,2\n");

  // An empty context has the language's own globals and nothing else: no TextDecoder, URL, atob or timers.
  const script = installed("dist/index.js").replace(/^export \{[^}]*\};/m, "");
  const bare = `${script}
    new Promise((resolve) => {
      const openSocket = (url, events) => {
        Promise.resolve().then(() => {
          events.open();
          for (const frame of frames) events.message(frame);
          resolve(game.advance().fragments.filter(({ mesh }) => mesh.uvs).length);
        });
        return { send() {} };
      };
      const platform = { openSocket, now: () => 0, after: () => () => {} };
      const game = connect({ server: "http://example.com", platform, ticket: { token: "AQID" } });
    })`;
  assert.ok((await runInNewContext(bare, { frames: recordedFrames("frenzy_packed") })) > 5);
});
