// `kerf serve` on a free loopback port, and what tests need to play on it.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { browserPlatform, type Endpoint } from "kerf-client";
import { WebSocket } from "ws";

import { setting } from "./streams.js";

const ADMIN_TOKEN = "a-token-for-tests-0123456789abcdef";
const PATIENCE = 60_000; // Only a failing test waits this long.

export async function until<Value>(what: string, look: () => Value): Promise<NonNullable<Value>> {
  for (const deadline = performance.now() + PATIENCE; performance.now() < deadline;) {
    const value = look();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`gave up waiting for ${what}`);
}

function plankArena(seconds: number): string {
  return `mode = "sandbox"
size = [16, 9]
seconds = ${seconds}
lobby_seconds = 0
countdown_seconds = 0
players = { min = 1, max = 8 }
limits = { stroke_length = 12, blade_stamina = 500, blade_recovery = 400 }
[[shape]]
name = "plank"
box = [4, 1]
colour = "#c08040"
[[place]]
shape = "plank"
at = [0, 0.51]
`;
}

/** Besides the built-in arenas it has "plank", and "brief", which is the same for three seconds. */
export class RealServer implements Endpoint {
  server = "";
  readonly platform = browserPlatform({ WebSocket });
  readonly folder = mkdtempSync(join(tmpdir(), "kerf-test-"));
  private adminUrl = "";
  private process: ChildProcess | null = null;

  constructor() {
    mkdirSync(join(this.folder, "arenas"));
    writeFileSync(join(this.folder, "arenas/plank.toml"), plankArena(600));
    writeFileSync(join(this.folder, "arenas/brief.toml"), plankArena(3));
  }

  /** Again on the same port, if it has run before. */
  async start(): Promise<this> {
    const listen = this.server === "" ? "127.0.0.1:0" : new URL(this.server).host;
    const flags = {
      listen,
      "admin-listen": "127.0.0.1:0",
      "admin-token": ADMIN_TOKEN,
      "data-dir": "data",
      arenas: "arenas",
    };
    const words = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value]);
    const child = spawn(setting("KERF_TEST_SERVER"), ["serve", ...words], {
      cwd: this.folder,
      env: { KERF_MAX_LOAD: "100" },
    });
    this.process = child;
    process.once("exit", () => child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += String(text)));
    [, this.server = "", this.adminUrl = ""] = await until("the server to listen", () => {
      if (child.exitCode !== null) throw new Error(output);
      return /^listening on (http\S+)\s.*^admin on (http\S+)\s/ms.exec(output);
    });
    return this;
  }

  async kill(): Promise<void> {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }

  async admin(method: string, path: string, body: object = {}): Promise<unknown> {
    const headers = { Authorization: `Bearer ${ADMIN_TOKEN}` };
    const answer = await fetch(`${this.adminUrl}/v1/admin/${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await answer.text();
    if (!answer.ok) throw new Error(text);
    return text === "" ? null : JSON.parse(text);
  }
}
