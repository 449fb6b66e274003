// The client's state machine: it joins, plays, rejoins by itself and leaves.
import { Connector, jittered } from "./connector.js";
import { type Failure, LEFT, LOST } from "./failures.js";
import { Gestures } from "./gestures.js";
import { Lobby } from "./lobby.js";
import type { ClientMessage, Command, ViewTime } from "./messages.js";
import type { Mirror } from "./mirror.js";
import { Predictor } from "./prediction/predictor.js";
import { RoomConnection, type Wiring } from "./room_connection.js";
import { RoomView } from "./room_view.js";
import type { Session } from "./session.js";
import { Traffic } from "./traffic.js";
import type { Frame, Game, GameOptions, GestureResult, Platform, Role, Stats, Status, Vec2 } from "./types.js";
import { toGrid } from "./units.js";

const JOIN_TIMEOUT = 3000;
const REJOIN_TIMEOUT = 65_000; // A little longer than a seat waits.
const LEAVE_TIMEOUT = 2000;
// A server sends every 100 ms at least. A client tries a second connection after this long with no sign of
// life, and half to all of the spread, which keeps a server's clients from all asking at once.
const TROUBLE_SILENCE = 300;
const TROUBLE_SPREAD = 200;
const MAX_MODE_INPUT_BYTES = 256;
const MAX_COMMAND_LENGTH = 256;

class LiveGame extends RoomView implements Game {
  status: Status = { state: "joining", code: "", message: "Joining…" };

  private readonly platform: Platform;
  private readonly wiring: Wiring;
  private readonly connector: Connector;
  /** The last that reached the room. Once it is closed, its picture stays. */
  private connection: RoomConnection;
  private readonly gestures = new Gestures();
  private readonly predictor: Predictor | null;
  private wantsParts = false;

  private leaveBy = Infinity;
  private giveUpAt: number;
  private troubleAfter = Infinity;
  private inTrouble = false;
  private timer: { readonly at: number; readonly cancel: () => void } | null = null;

  /** The caller's handlers run last in a poll, since they may call back. */
  private toldStatus = this.status;
  private untoldResults: GestureResult[] = [];
  private readonly past = { digestsChecked: 0, desyncs: 0, connections: 0 };

  constructor(private readonly options: GameOptions) {
    super(new Lobby(options));
    const { platform, encoding = "dense" } = options;
    const now = platform.now();
    this.platform = platform;
    this.wiring = { platform, encoding, down: new Traffic(now), up: new Traffic(now), poll: () => this.poll() };
    this.predictor = options.predict ? new Predictor() : null;
    this.connection = new RoomConnection(this.wiring);
    this.connector = new Connector(this.wiring, this.lobby, options, options.ticket);
    this.giveUpAt = now + (options.patience?.join ?? JOIN_TIMEOUT);
    this.poll();
  }

  get room(): string {
    return this.connector.room;
  }

  get player(): number {
    return this.connector.player;
  }

  get seat(): string {
    return this.connector.seat;
  }

  get invite(): string {
    return this.connector.invite;
  }

  get role(): Role {
    return this.mirror.welcome?.role ?? this.options.role ?? "player";
  }

  get stats(): Stats {
    const now = this.platform.now();
    return {
      roundTrip: this.session.channel.roundTrip,
      delay: this.session.clock.delay,
      silence: now - this.connection.heardAt,
      downKbps: this.wiring.down.kbps(now),
      upKbps: this.wiring.up.kbps(now),
      digestsChecked: this.past.digestsChecked + this.mirror.digestsChecked,
      desyncs: this.past.desyncs + this.mirror.desyncs,
      rejoins: Math.max(this.past.connections - 1, 0),
    };
  }

  get canCut(): boolean {
    return this.playing() && !this.barred.includes(this.player);
  }

  advance(): Frame {
    const now = this.platform.now();
    // What has been drawn since the last frame must show in this one, and so cannot wait for its turn to be sent.
    if (this.predictor && this.gestures.hurry(now)) this.flush();
    const passed = this.mirror.advance(this.session.clock.advance(now));
    return this.frameOf(passed, this.predictor?.advance(this.mirror, passed, now));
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

  rename(name: string): boolean {
    return this.ask("Rename", name);
  }

  startRound(): boolean {
    return this.ask("Start");
  }

  stopRound(): boolean {
    return this.ask("Stop");
  }

  chooseArena(arena: string): boolean {
    return this.ask("ChooseArena", arena);
  }

  kick(player: number): boolean {
    return this.ask("Kick", "", player);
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
    this.send({ kind: "leave" });
    this.leaveBy = this.platform.now() + LEAVE_TIMEOUT;
    this.setStatus({ state: "leaving", code: "", message: "Leaving…" });
    this.poll();
  }

  disconnect(): void {
    if (this.status.state === "ended") return;
    this.end(LEFT, this.platform.now());
    this.poll();
  }

  protected get mirror(): Mirror {
    return this.session.mirror;
  }

  protected get present(): number {
    return this.session.clock.newest(this.connected() ? this.platform.now() : this.connection.heardAt);
  }

  protected get artQuery(): string {
    return "";
  }

  private get session(): Session {
    return this.connection.session;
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

  private setStatus(status: Status): void {
    if (status.state !== this.status.state || status.message !== this.status.message) this.status = status;
  }

  private send(message: ClientMessage): boolean {
    if (!this.connected()) return false;
    this.session.send(message);
    this.flush();
    return true;
  }

  private ask(command: Command["command"], name = "", player = 0): boolean {
    return name.length <= MAX_COMMAND_LENGTH && this.send({ kind: "command", command, name, player });
  }

  /** Sends what is due. It calls none of the caller's handlers, so a gesture's id is known before its result. */
  private flush(): void {
    const now = this.platform.now();
    if (this.connection.isOpen) this.sendDue(now);
    this.setTimer(now);
  }

  private sendDue(now: number): Failure | null {
    for (let stroke; (stroke = this.gestures.poll(this.viewTime(), now));) {
      const { roundTrip } = this.session.channel;
      const isInPlay = this.canCut && (this.timeLeft ?? Infinity) > roundTrip;
      this.predictor?.add(stroke, isInPlay, roundTrip, this.mirror, now);
      this.session.send(stroke);
    }
    return this.connection.poll(now);
  }

  // It follows each event from the network, so that acks do not depend on timers or on drawing.
  private poll(): void {
    const now = this.platform.now();
    if (now >= this.leaveBy) this.end(LEFT, now);
    const entered = this.status.state !== "leaving" && this.connector.takeConnection();
    if (entered) this.enter(entered);
    if (this.connection.isOpen) this.updateConnection(now);
    const failure = this.connector.poll(now);
    if (failure) this.noteFailure(failure, now);
    this.setTimer(now);

    if (this.toldStatus !== this.status) {
      this.toldStatus = this.status;
      this.options.onStatus?.(this.status);
    }
    for (let result; (result = this.untoldResults.shift());) this.options.onResult?.(result);
    for (const denial of this.session.takeDenials()) this.options.onDenial?.(denial);
  }

  private enter(connection: RoomConnection): void {
    this.hangUp();
    this.past.digestsChecked += this.mirror.digestsChecked;
    this.past.desyncs += this.mirror.desyncs;
    ++this.past.connections;
    this.connection = connection;
    this.troubleAfter = TROUBLE_SILENCE + jittered(TROUBLE_SPREAD);
    this.inTrouble = false;
    if (this.wantsParts) this.session.send({ kind: "showParts", on: true });
    this.setStatus({ state: "connected", code: "", message: "Connected." });
  }

  // A client with no seat could only come back as another player, so it waits for the timeout.
  private troubleAt(): number {
    return this.connected() && this.seat ? this.connection.workedAt + this.troubleAfter : Infinity;
  }

  private updateConnection(now: number): void {
    const { connector } = this;
    for (const answer of this.connection.takeResults()) {
      this.predictor?.settle(answer, this.mirror, now);
      const result = this.gestures.settle(answer);
      if (result) this.untoldResults.push(result);
    }
    connector.roundTrip = this.session.channel.roundTrip;
    const failure = this.sendDue(now);
    if (failure) {
      this.loseConnection(failure.code === "replaced" && connector.explainsReplacement(now) ? LOST : failure, now);
      return;
    }
    const wasInTrouble = this.inTrouble;
    this.inTrouble = now >= this.troubleAt();
    if (this.inTrouble && !wasInTrouble && !connector.isActive) connector.startBesideOpen(now);
    if (!this.inTrouble && connector.isActive && !connector.committed) connector.stop(now);
  }

  private loseConnection(failure: Failure, now: number): void {
    if (this.status.state === "leaving" || failure.retry !== "always") {
      this.end(this.status.state === "leaving" ? LEFT : failure, now);
      return;
    }
    this.hangUp();
    this.giveUpAt = now + (this.options.patience?.rejoin ?? REJOIN_TIMEOUT);
    this.connector.startAfterLoss(now);
    this.noteFailure(failure, now);
  }

  private noteFailure({ code, message, retry }: Failure, now: number): void {
    const was = this.status;
    const joining = was.state === "joining";
    const final = retry === "never" || (joining && retry === "rejoining");
    if (this.connection.isOpen) {
      // While a connection is open, only what happens to that one can end the game.
      if (final) this.connector.stop(now);
    } else if (final || now >= this.giveUpAt) {
      this.end({ code, message: final || joining ? message : `Could not rejoin. ${message}` }, now);
    } else if (joining) {
      this.setStatus({ state: "joining", code, message: `${message} Trying again…` });
    } else if (was.code !== "restarting" || code !== "unreachable") {
      // A restarting server is expected to be unreachable, so then the status keeps saying that it restarts.
      this.setStatus({ state: "rejoining", code, message: `${message} Rejoining…` });
    }
  }

  private hangUp(): void {
    this.connection.close();
    this.predictor?.abandon(this.platform.now());
    this.untoldResults = this.untoldResults.concat(this.gestures.loseAll());
  }

  private end({ code, message }: Omit<Status, "state">, now: number): void {
    this.hangUp();
    this.connector.stop(now);
    this.leaveBy = Infinity;
    this.setStatus({ state: "ended", code, message });
  }

  // A timer that comes too early does no harm, so one is replaced only by an earlier one.
  private setTimer(now: number): void {
    const troubleAt = this.inTrouble ? Infinity : this.troubleAt();
    const at = Math.min(this.leaveBy, troubleAt, this.connector.wakeAt, this.connection.wakeAt, this.gestures.wakeAt);
    if (at !== Infinity && this.timer && this.timer.at <= at) return;
    this.timer?.cancel();
    const wake = () => {
      this.timer = null;
      this.poll();
    };
    this.timer = at === Infinity ? null : { at, cancel: this.platform.after(Math.max(Math.ceil(at - now), 0), wake) };
  }
}

/** Starts to join. Whatever goes wrong from here on shows in `status`. */
export function connect(options: GameOptions): Game {
  return new LiveGame(options);
}
