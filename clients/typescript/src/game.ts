// A client's whole life: it joins, plays, rejoins by itself and leaves.
import { Gestures } from "./gestures.js";
import { Lobby, type RequestError } from "./lobby.js";
import type { ClientMessage, Sight } from "./messages.js";
import type { Mirror } from "./mirror.js";
import { RoomView } from "./room_view.js";
import { Session } from "./session.js";
import {
  LEFT,
  LOST,
  NO_ANSWER,
  type Setback,
  setbackOfClose,
  setbackOfGoodbye,
  setbackOfRefusal,
} from "./setbacks.js";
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

const JOIN_PATIENCE = 3000;
const REJOIN_PATIENCE = 65_000; // A little longer than a seat waits.
const ANSWER_WAIT = 10_000; // For a join, and for a socket's first frame.
const SILENCE_LIMIT = 5000;
const LEAVE_WAIT = 2000;
const FIRST_BACKOFF = 250;
const LONGEST_BACKOFF = 1000; // So that a restarted server fills at once.
const MAX_MODE_INPUT_BYTES = 256;

/** One try at a connection, from its join on. Whatever comes for an earlier one is ignored. */
interface Link {
  readonly session: Session;
  socket?: Socket;
}

class LiveGame extends RoomView implements Game {
  status: Status = { state: "joining", code: "", message: "Joining…" };
  room = "";
  player = 0;

  private readonly platform: Platform;
  private request: JoinRequest;
  private link: Link | null = null;
  /** That of the last link to reach the room. It stands still while there is no other. */
  private session: Session;
  private readonly gestures = new Gestures();
  private wantsParts = false;

  /** With a link, when it is given up; without one, when the next is tried. */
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
    this.giveUpAt = now + (options.patience?.join ?? JOIN_PATIENCE);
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
    return (
      this.connected() &&
      this.mirror.state === "in_step" &&
      this.round.phase === "play" &&
      this.role === "player"
    );
  }

  advance(): Frame {
    return this.frameAt(this.session.clock.advance(this.platform.now()));
  }

  stroke(places: readonly Vec2[]): number {
    const points = places.map(toGrid).filter((point) => point !== null);
    if (!this.canCut || points.length < places.length) return 0;
    const id = this.gestures.stroke(points, this.sight());
    this.flush();
    return id;
  }

  swipeTo(place: Vec2): number {
    const point = toGrid(place);
    if (!point || !(this.canCut || this.gestures.swiping)) return 0;
    const id = this.gestures.swipeTo(point, this.sight(), this.platform.now());
    this.flush();
    return id;
  }

  lift(): void {
    this.gestures.lift();
    this.flush();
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
    this.deadline = this.platform.now() + LEAVE_WAIT;
    this.send({ kind: "leave" });
    this.tell({ state: "leaving", code: "", message: "Leaving…" });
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

  private connected(): boolean {
    return this.status.state === "connected";
  }

  private sight(): Sight {
    return { epoch: this.mirror.reset.epoch, moment: this.mirror.moment };
  }

  private newSession(): Session {
    return new Session(this.options.encoding ?? "packed");
  }

  private tell(status: Status): void {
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
    const link = (this.link = { session: this.newSession() });
    this.deadline = this.platform.now() + ANSWER_WAIT;
    this.setTimer();
    (given ? Promise.resolve(given) : this.lobby.join(this.request)).then(
      (ticket) => {
        if (link === this.link) this.open(link, ticket);
      },
      (error: unknown) => {
        if (link === this.link) this.fail(setbackOfRefusal(error as RequestError));
      },
    );
  }

  private open(link: Link, { token, room, player, seat }: Ticket): void {
    this.room = room;
    this.player = player;
    // Whoever has no seat comes back to the same room as a newcomer; an invite code is kept as it is.
    this.request = { ...this.request, room: this.request.room || room, seat: seat || this.seat };
    try {
      link.socket = this.platform.openSocket(this.lobby.playUrl(), {
        open: () => {
          if (link === this.link) link.socket?.send(fromBase64(token));
        },
        message: (frame) => {
          if (link === this.link) this.receive(link.session, frame);
        },
        close: (code) => {
          if (link === this.link) this.fail(setbackOfClose(code));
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
    if (this.status.state !== "leaving") this.deadline = now + SILENCE_LIMIT;
    const results = session.receive(frame, now).map((result) => this.gestures.settle(result));
    if (session.goodbye) this.fail(setbackOfGoodbye(session.goodbye));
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
    this.tell({ state: "connected", code: "", message: "Connected." });
  }

  private flush(): void {
    if (this.link?.socket) {
      const { session, socket } = this.link;
      const now = this.platform.now();
      for (let stroke; (stroke = this.gestures.poll(this.sight(), now));) session.send(stroke);
      for (let frame; (frame = session.poll(now));) {
        this.up.count(frame.length, now);
        socket.send(frame);
      }
    }
    this.setTimer();
  }

  // A timer that comes too early does no harm, so one is replaced only by an earlier one.
  private setTimer(): void {
    const at = Math.min(this.deadline, this.gestures.wakeAt, this.link?.session.wakeAt ?? Infinity);
    if (at !== Infinity && this.timer && this.timer.at <= at) return;
    this.timer?.cancel();
    const delay = Math.max(Math.ceil(at - this.platform.now()), 0);
    this.timer = at === Infinity ? null : { at, cancel: this.platform.after(delay, () => this.wake()) };
  }

  private wake(): void {
    this.timer = null;
    if (this.platform.now() < this.deadline) this.flush();
    else if (this.link) this.fail(this.connected() ? LOST : NO_ANSWER);
    else this.join();
  }

  private fail(setback: Setback): void {
    const now = this.platform.now();
    const socket = this.link?.socket;
    this.link = null;
    socket?.close();
    const lost = this.gestures.loseAll();
    if (this.connected()) {
      this.giveUpAt = now + (this.options.patience?.rejoin ?? REJOIN_PATIENCE);
      this.backoff = FIRST_BACKOFF;
    }
    const status = this.statusAfter(setback, now);
    // Between half the backoff and all of it, so that a server's clients do not all come back at once.
    this.deadline = status.state === "ended" ? Infinity : now + (this.backoff * (1 + Math.random())) / 2;
    this.backoff = Math.min(2 * this.backoff, LONGEST_BACKOFF);
    this.setTimer();
    this.tell(status);
    for (const result of lost) this.options.onResult?.(result);
  }

  private statusAfter({ code, message, retry }: Setback, now: number): Status {
    const was = this.status;
    if (was.state === "leaving") return { state: "ended", code: LEFT.code, message: LEFT.message };
    const joining = was.state === "joining";
    if (retry === "never" || (joining && retry === "rejoining")) return { state: "ended", code, message };
    if (now >= this.giveUpAt)
      return { state: "ended", code, message: joining ? message : `Could not rejoin. ${message}` };
    if (joining) return { state: "joining", code, message: `${message} Trying again…` };
    // That a restarting server cannot be reached is no news.
    if (was.code === "restarting" && code === "unreachable") return was;
    return { state: "rejoining", code, message: `${message} Rejoining…` };
  }
}

/** Starts to join. Whatever goes wrong from here on shows in `status`. */
export function connect(options: GameOptions): Game {
  return new LiveGame(options);
}
