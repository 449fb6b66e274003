import type { Platform } from "./types.js";

interface WebSocketLike {
  binaryType: string;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
  send(data: Uint8Array): void;
  close(): void;
}

/** As much of a browser as `browserPlatform` uses. */
export interface BrowserGlobals {
  readonly WebSocket: new (url: string) => WebSocketLike;
  readonly fetch: (
    url: string,
    options: { method: string; headers: Record<string, string>; body: string | null },
  ) => Promise<{ status: number; arrayBuffer(): Promise<ArrayBuffer> }>;
  readonly performance: { now(): number };
  readonly setTimeout: (action: () => void, delay: number) => unknown;
  readonly clearTimeout: (timer: unknown) => void;
}

/** For a browser, a worker or Node 22. An older Node lacks one global: `browserPlatform({ WebSocket })`. */
export function browserPlatform(own: Partial<BrowserGlobals> = {}): Platform {
  const pick = <Name extends keyof BrowserGlobals>(name: Name): BrowserGlobals[Name] => {
    const found = own[name] ?? (globalThis as Partial<BrowserGlobals>)[name];
    if (found === undefined) throw new Error(`there is no global ${name} here: pass one to browserPlatform`);
    return found;
  };
  const [fetch, WebSocket, performance] = [pick("fetch"), pick("WebSocket"), pick("performance")];
  const [setTimeout, clearTimeout] = [pick("setTimeout"), pick("clearTimeout")];
  return {
    async http({ method, url, body = null }) {
      const headers: Record<string, string> = body === null ? {} : { "Content-Type": "application/json" };
      const response = await fetch(url, { method, headers, body });
      return { status: response.status, body: new Uint8Array(await response.arrayBuffer()) };
    },
    openSocket(url, events) {
      const socket = new WebSocket(url);
      socket.binaryType = "arraybuffer";
      socket.addEventListener("open", () => events.open());
      socket.addEventListener("message", ({ data }) => {
        if (typeof data !== "string") events.message(new Uint8Array(data as ArrayBuffer));
      });
      // A close always follows, but Node ends the process for an error that nobody listens to.
      socket.addEventListener("error", () => undefined);
      socket.addEventListener("close", ({ code }) => events.close(code));
      return socket;
    },
    now: () => performance.now(),
    after(delay, action) {
      const timer = setTimeout(action, delay);
      return () => clearTimeout(timer);
    },
  };
}
