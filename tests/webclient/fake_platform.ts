// A platform whose time, answers and frames a test supplies by hand.
import { setImmediate as settle } from "node:timers/promises";

import type { HttpAnswer, HttpRequest, Platform, Socket, SocketEvents } from "kerf-client";

export interface FakeSocket extends Socket {
  readonly url: string;
  readonly events: SocketEvents;
  readonly sent: Uint8Array[];
  closed: boolean;
}

export function answerOf(status: number, body: object | string): Promise<HttpAnswer> {
  return Promise.resolve({
    status,
    body: Buffer.from(typeof body === "string" ? body : JSON.stringify(body)),
  });
}

export class FakePlatform implements Platform {
  time = 5000;
  answer = () => answerOf(200, { token: "AQID", room: "r1", player: 3, seat: "s3" });
  readonly requests: HttpRequest[] = [];
  readonly sockets: FakeSocket[] = [];
  readonly timers = new Set<{ at: number; action: () => void }>();

  now(): number {
    return this.time;
  }

  http(request: HttpRequest): Promise<HttpAnswer> {
    this.requests.push(request);
    return this.answer();
  }

  openSocket(url: string, events: SocketEvents): Socket {
    const socket: FakeSocket = {
      url,
      events,
      sent: [],
      closed: false,
      send: (frame) => socket.sent.push(frame),
      close: () => (socket.closed = true),
    };
    this.sockets.push(socket);
    return socket;
  }

  after(delay: number, action: () => void): () => void {
    const timer = { at: this.time + delay, action };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Moves time on, through each timer and answer. */
  async pass(milliseconds: number): Promise<void> {
    const end = this.time + milliseconds;
    for (;;) {
      await settle();
      const [next] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.timers.delete(next);
      this.time = Math.max(this.time, next.at);
      next.action();
    }
    this.time = end;
  }
}
