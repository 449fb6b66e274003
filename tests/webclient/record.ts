// Records tests/data/recorded/*.frames anew: a spectator among bots, on a link that loses and reorders.
// Run it as the tests are run, after `node tools/bundle.js tests generated dist <this file>` in
// server/web/page. Then run recorded_test, and keep the traces that it writes.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { connect, type Encoding, Lobby, type Platform } from "kerf-client";

import { RealServer, until } from "./real_server.js";
import { dataPath, joinFrames, setting } from "./streams.js";

async function record(server: RealServer, arena: string, encoding: Encoding, seconds: number): Promise<void> {
  const frames: Uint8Array[] = [];
  let count = 0;
  let held: Uint8Array[] = [];
  // On a WebSocket, each dense block builds on the one before, so none may be lost or late.
  const isLossy = encoding !== "dense";
  const platform: Platform = {
    ...server.platform,
    openSocket: (url, events) =>
      server.platform.openSocket(url, {
        ...events,
        message(frame) {
          if (isLossy && ++count % 17 === 0) return;
          held.unshift(frame);
          if (isLossy && count % 11 === 0) return;
          frames.push(...held);
          for (const each of held) events.message(each);
          held = [];
        },
      }),
  };
  const room = (await new Lobby(server).rooms()).find((each) => each.arena === arena)?.room;
  const game = connect({
    server: server.server,
    platform,
    name: "Camera",
    role: "spectator",
    room,
    encoding,
  });
  await until("a whole state", () => game.stats.digestsChecked);
  await sleep(seconds * 1000);
  game.disconnect();
  writeFileSync(dataPath("recorded", `${arena}_${encoding}.frames`), joinFrames(frames));
}

const server = await new RealServer().start();
const bots = ["frenzy", "pile"].map((arena) =>
  spawn(setting("KERF_TEST_SIM"), [
    "--server",
    server.server,
    "--clients",
    "8",
    "--arena",
    arena,
    "--duration",
    "60",
  ]),
);
await sleep(25_000); // For the pile to fill.
await Promise.all([
  record(server, "frenzy", "dense", 8),
  record(server, "pile", "dense", 3),
  record(server, "frenzy", "packed", 6),
  record(server, "frenzy", "plain", 2),
  record(server, "pile", "packed", 2),
  record(server, "pile", "plain", 1),
]);
for (const child of bots) child.kill("SIGKILL");
await server.remove();
