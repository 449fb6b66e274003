// The client's state machine: it joins, plays, rejoins by itself and leaves.
import { Gestures } from "./gestures.js";
import { Lobby, type RequestError } from "./lobby.js";
import type { ClientMessage, ViewTime } from "./messages.js";
import type { Mirror } from "./mirror.js";
import { RoomView } from "./room_view.js";
import { Session } from "./session.js";
import {
  LEFT,
  LOST,
  NO_ANSWER,
  type Failure,
  failureOfClose,
  failureOfGoodbye,
  failureOfRefusal,
} from "./failures.js";
import { fromBase64 } from "./text.js";
import { Traffic } from "./traffic.js";
import type {
  Frame,
  Game,
  GameOptions,
  JoinRequest,
  Platform,
  Role,
  Socket,
  Stats,
  Status,
  Ticket,
  Vec2,
} from "./types.js";
import { toGrid } from "./units.js";

const JOIN_TIMEOUT = 3000;
const REJOIN_TIMEOUT = 65_000; // A little longer than a seat waits.
const ANSWER_TIMEOUT = 10_000; // For a join, and for a socket's first frame.
const SILENCE_TIMEOUT = 5000;
const LEAVE_TIMEOUT = 2000;
const FIRST_BACKOFF = 250;
const LONGEST_BACKOFF = 1000; // Players return soon after a restart.
const MAX_MODE_INPUT_BYTES = 256;

/** One attempt to connect, from its join onwards. Events of an earlier attempt are ignored. */
interface Attempt {
  readonly session: Session;
  socket?: Socket;
}

class LiveGame extends RoomView implements Game {
  status: Status = { state: "joining", code: "", message: "Joining…" };
  room = "";
  player = 0;

  private readonly platform: Platform;
  private request: JoinRequest;
  private attempt: Attempt | null = null;
  /** The session of the last attempt that reached the room. It is frozen during a rejoin. */
  private session: Session;
  private readonly gestures = new Gestures();
  private wantsParts = false;

  /** When the present attempt times out; or without one, when the next begins. */
  private deadline = Infinity;
  private giveUpAt: number;
  private backoff = FIRST_BACKOFF;
  private timer: { readonly at: number; readonly cancel: () => void } | null = null;

  private heardAt: number;
  private readonly down: Traffic;
  private readonly up: Traffic;
  private readonly past = { digestsChecked: 0, desyncs: 0, rejoins: 0 };

  constructor(private readonly options: GameOptions) {
    super(new Lobby(options));
    this.platform = options.platform;
    this.request = options;
    this.session = this.newSession();
    const now = this.platform.now();
    this.heardAt = now;
    this.giveUpAt = now + (options.patience?.join ?? JOIN_TIMEOUT);
    this.down = new Traffic(now);
    this.up = new Traffic(now);
    this.join(options.ticket);
  }

  get seat(): string {
    return this.request.seat ?? "";
  }

  get role(): Role {
    return this.mirror.welcome?.role ?? this.options.role ?? "player";
  }

  get stats(): Stats {
    const now = this.platform.now();
    return {
      roundTrip: this.session.channel.roundTrip,
      delay: this.session.clock.delay,
      silence: now - this.heardAt,
      downKbps: this.down.kbps(now),
      upKbps: this.up.kbps(now),
      digestsChecked: this.past.digestsChecked + this.mirror.digestsChecked,
      desyncs: this.past.desyncs + this.mirror.desyncs,
      rejoins: this.past.rejoins,
    };
  }

  get canCut(): boolean {
    return this.playing() && !this.barred.includes(this.player);
  }

  advance(): Frame {
    return this.frameAt(this.session.clock.advance(this.platform.now()));
  }

  stroke(positions: readonly Vec2[]): number {
    const points = positions.map(toGrid).filter((point) => point !== null);
    if (!this.canCut || points.length < positions.length) return 0;
    const id = this.gestures.stroke(points, this.viewTime());
    this.flush();
    return id;
  }

  swipeTo(position: Vec2): number {
    const point = toGrid(position);
    const limits = this.mirror.welcome?.scenery.limits;
    if (!point || !limits || !(this.canCut || this.gestures.swiping)) return 0;
    const id = this.gestures.swipeTo(point, this.viewTime(), limits, this.platform.now());
    this.flush();
    return id;
  }

  lift(): void {
    this.gestures.lift();
    this.flush();
  }

  press(key: string): boolean {
    const offered = this.prompts.some((prompt) => prompt.kind === "button" && prompt.key === key);
    return offered && this.playing() && this.send({ kind: "press", key });
  }

  sendModeInput(data: Uint8Array): boolean {
    return data.length <= MAX_MODE_INPUT_BYTES && this.send({ kind: "modeInput", data });
  }

  showParts(on: boolean): void {
    if (on !== this.wantsParts) this.send({ kind: "showParts", on });
    this.wantsParts = on;
  }

  leave(): void {
    if (this.status.state === "leaving") return;
    if (!this.connected()) {
      this.disconnect();
      return;
    }
    this.lift();
    this.deadline = this.platform.now() + LEAVE_TIMEOUT;
    this.send({ kind: "leave" });
    this.setStatus({ state: "leaving", code: "", message: "Leaving…" });
  }

  disconnect(): void {
    if (this.status.state !== "ended") this.fail(LEFT);
  }

  protected get mirror(): Mirror {
    return this.session.mirror;
  }

  protected get present(): number {
    return this.session.clock.newest(this.connected() ? this.platform.now() : this.heardAt);
  }

  protected get replayId(): string {
    return "";
  }

  private connected(): boolean {
    return this.status.state === "connected";
  }

  private playing(): boolean {
    return (
      this.connected() &&
      this.mirror.state === "in_step" &&
      this.round.phase === "play" &&
      this.role === "player"
    );
  }

  private viewTime(): ViewTime {
    return { epoch: this.mirror.reset.epoch, moment: this.mirror.moment };
  }

  private newSession(): Session {
    return new Session(this.options.encoding ?? "packed");
  }

  private setStatus(status: Status): void {
    if (status.state === this.status.state && status.message === this.status.message) return;
    this.status = status;
    this.options.onStatus?.(status);
  }

  private send(message: ClientMessage): boolean {
    if (!this.connected()) return false;
    this.session.send(message);
    this.flush();
    return true;
  }

  private join(given?: Ticket): void {
    const attempt = (this.attempt = { session: this.newSession() });
    this.deadline = this.platform.now() + ANSWER_TIMEOUT;
    this.setTimer();
    (given ? Promise.resolve(given) : this.lobby.join(this.request)).then(
      (ticket) => {
        if (attempt === this.attempt) this.open(attempt, ticket);
      },
      (error: unknown) => {
        if (attempt === this.attempt) this.fail(failureOfRefusal(error as RequestError));
      },
    );
  }

  private open(attempt: Attempt, { token, room, player, seat }: Ticket): void {
    this.room = room;
    this.player = player;
    // A client with no seat rejoins the same room as a new player. An invite code is not replaced by the id.
    this.request = { ...this.request, room: this.request.room || room, seat: seat || this.seat };
    try {
      attempt.socket = this.platform.openSocket(this.lobby.playUrl(), {
        open: () => {
          if (attempt === this.attempt) attempt.socket?.send(fromBase64(token));
        },
        message: (frame) => {
          if (attempt === this.attempt) this.receive(attempt.session, frame);
        },
        close: (code) => {
          if (attempt === this.attempt) this.fail(failureOfClose(code));
        },
      });
    } catch (error) {
      // A browser refuses at once to open ws:// from a page on https://.
      this.fail({
        code: "unreachable",
        message: `No WebSocket could be opened: ${String(error)}`,
        retry: "never",
      });
    }
  }

  // Acks leave from here, so that they do not depend on timers or on drawing.
  private receive(session: Session, frame: Uint8Array): void {
    const now = (this.heardAt = this.platform.now());
    this.down.count(frame.length, now);
    if (this.status.state !== "leaving") this.deadline = now + SILENCE_TIMEOUT;
    const results = session.receive(frame, now).map((result) => this.gestures.settle(result));
    if (session.goodbye) this.fail(failureOfGoodbye(session.goodbye));
    else if (session !== this.session && session.mirror.welcome) this.enter(session);
    this.flush();
    for (const result of results) if (result) this.options.onResult?.(result);
  }

  private enter(session: Session): void {
    this.past.digestsChecked += this.mirror.digestsChecked;
    this.past.desyncs += this.mirror.desyncs;
    if (this.status.state === "rejoining") ++this.past.rejoins;
    this.session = session;
    if (this.wantsParts) session.send({ kind: "showParts", on: true });
    this.setStatus({ state: "connected", code: "", message: "Connected." });
  }

  private flush(): void {
    if (this.attempt?.socket) {
      const { session, socket } = this.attempt;
      const now = this.platform.now();
      for (let stroke; (stroke = this.gestures.poll(this.viewTime(), now));) session.send(stroke);
      for (let frame; (frame = session.poll(now));) {
        this.up.count(frame.length, now);
        socket.send(frame);
      }
    }
    this.setTimer();
  }

  // A timer that comes too early does no harm, so one is replaced only by an earlier one.
  private setTimer(): void {
    const at = Math.min(this.deadline, this.gestures.wakeAt, this.attempt?.session.wakeAt ?? Infinity);
    if (at !== Infinity && this.timer && this.timer.at <= at) return;
    this.timer?.cancel();
    const delay = Math.max(Math.ceil(at - this.platform.now()), 0);
    this.timer = at === Infinity ? null : { at, cancel: this.platform.after(delay, () => this.wake()) };
  }

  private wake(): void {
    this.timer = null;
    if (this.platform.now() < this.deadline) this.flush();
    else if (this.attempt) this.fail(this.connected() ? LOST : NO_ANSWER);
    else this.join();
  }

  private fail(failure: Failure): void {
    const now = this.platform.now();
    const socket = this.attempt?.socket;
    this.attempt = null;
    socket?.close();
    const lost = this.gestures.loseAll();
    if (this.connected()) {
      this.giveUpAt = now + (this.options.patience?.rejoin ?? REJOIN_TIMEOUT);
      this.backoff = FIRST_BACKOFF;
    }
    const status = this.statusAfter(failure, now);
    // Between half the backoff and all of it, so that a server's clients do not all come back at once.
    this.deadline = status.state === "ended" ? Infinity : now + (this.backoff * (1 + Math.random())) / 2;
    this.backoff = Math.min(2 * this.backoff, LONGEST_BACKOFF);
    this.setTimer();
    this.setStatus(status);
    for (const result of lost) this.options.onResult?.(result);
  }

  private statusAfter({ code, message, retry }: Failure, now: number): Status {
    const was = this.status;
    if (was.state === "leaving") return { state: "ended", code: LEFT.code, message: LEFT.message };
    const joining = was.state === "joining";
    if (retry === "never" || (joining && retry === "rejoining")) return { state: "ended", code, message };
    if (now >= this.giveUpAt)
      return { state: "ended", code, message: joining ? message : `Could not rejoin. ${message}` };
    if (joining) return { state: "joining", code, message: `${message} Trying again…` };
    // A restarting server is expected to be unreachable, so the status keeps saying that it restarts.
    if (was.code === "restarting" && code === "unreachable") return was;
    return { state: "rejoining", code, message: `${message} Rejoining…` };
  }
}

/** Starts to join. Whatever goes wrong from here on shows in `status`. */
export function connect(options: GameOptions): Game {
  return new LiveGame(options);
}
