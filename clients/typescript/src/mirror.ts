// A client's copy of a room: fragments, scores and the round, checked against the server's own.
import { digestOf } from "./checks.js";
import { JointTable, type LostJoint } from "./joint_table.js";
import type {
  Attachments,
  Birth,
  BodyPose,
  Changes,
  FragmentInfo,
  PromptChanges,
  Reset,
  ServerMessage,
  Welcome,
} from "./messages.js";
import { readPacked } from "./packed_reader.js";
import { NO_BYTES, type PoseBlock } from "./packet.js";
import { readPlain } from "./plain_reader.js";
import { PoseDecoder } from "./pose_decoder.js";
import { PoseTrack, type Sample } from "./pose_track.js";
import { PromptBoard } from "./prompt_board.js";
import { unlessMalformed } from "./readers.js";
import type { StreamRecord } from "./stream.js";
import type { GoneReason, Roster, Round, Score, TeamScore, Vec2 } from "./types.js";
import { MAX_FRAGMENTS, MAX_UNSHOWN_TICKS, type Point, type Shape } from "./units.js";

const MAX_EARLY_POSES = 8 * MAX_FRAGMENTS;
const MAX_WAITING_SOUNDS = 256; // A client that draws no frames drops the oldest.

const NO_ROUND: Round = {
  number: 0,
  phase: "lobby",
  endsAt: 0,
  ranking: [],
  storage: "pending",
  outcome: "",
  participants: [],
  endedEarly: false,
  waitsForHost: false,
  isLast: false,
  draining: false,
};

export interface MirrorFragment {
  readonly info: FragmentInfo;
  /** 0 for one that came with the whole state. */
  readonly born: number;
  /** According to the newest changes received, which are ahead of the moment that is drawn. */
  gone: { readonly tick: number; readonly reason: GoneReason } | null;
  readonly track: PoseTrack;
  parts: Shape;
  /** Its own anchors, or those of its ancestors. The ones that lie on its shape hold it. */
  readonly anchors: readonly Point[];
}

export interface SoundCue {
  readonly tick: number;
  readonly name: string;
}

/** What became due in one call of `advance`. */
export interface Passed {
  readonly changes: readonly Changes[];
  readonly departed: readonly MirrorFragment[];
  readonly lostJoints: readonly LostJoint[];
  readonly sounds: readonly SoundCue[];
}

function updated<Item>(
  items: readonly Item[],
  changed: readonly Item[],
  key: (item: Item) => number,
): readonly Item[] {
  if (changed.length === 0) return items;
  const byKey = new Map([...items, ...changed].map((item) => [key(item), item]));
  return Array.from(byKey.values()).sort((a, b) => key(a) - key(b));
}

export class Mirror {
  state: "empty" | "awaiting_state" | "in_step" | "desynced" = "empty";
  welcome: Welcome | null = null;
  reset: Reset = { kind: "reset", epoch: 0, match: "", fall: { x: 0, y: 0 } };
  roster: Roster = { players: [], spectators: 0, host: 0, minPlayers: 0 };
  round = NO_ROUND;
  scores: readonly Score[] = [];
  teamScores: readonly TeamScore[] = [];
  modeState: Uint8Array = NO_BYTES;
  /** In order of id, since ids only rise. */
  fragments = new Map<number, MirrorFragment>();
  joints = new JointTable();
  /** The newest, as the scores are. */
  prompts = PromptBoard.EMPTY;
  moment = 0;
  digestsChecked = 0;
  desyncs = 0;
  /** The highest id that has been born, drawn or not. */
  newestId = 0;

  /** Poses may overtake the births of their fragments. */
  private early = new Map<number, Sample>();
  private decoder = new PoseDecoder(this.reset.fall);
  private newestPoses: number | null = null;
  /** These two are what dense Changes take from earlier ones. */
  private lastTick: number | null = null;
  private tips = new Map<number, Vec2>();
  private waiting: Changes[] = [];
  private waitingSounds: readonly SoundCue[] = [];
  /** For the births of the next Changes. */
  private awaitedAnchors: Attachments["anchors"] | null = null;

  /** An independent copy. It is cheap, since immutable data is shared. */
  copy(): Mirror {
    const copy: Mirror = Object.assign(new Mirror(), this);
    copy.fragments = new Map();
    for (const [id, fragment] of this.fragments)
      copy.fragments.set(id, { ...fragment, track: fragment.track.copy() });
    copy.early = new Map(this.early);
    copy.tips = new Map(this.tips);
    copy.decoder = this.decoder.copy();
    copy.waiting = [...this.waiting];
    copy.joints = this.joints.copy();
    return copy;
  }

  /** Applies a record, and gives its message. One that is malformed counts as a desync. */
  read({ packed, body }: StreamRecord): ServerMessage | null {
    const known = {
      models: this.welcome?.models ?? [],
      living: (id: number) => this.living(id)?.info,
      lastTick: this.lastTick,
      tips: this.tips,
    };
    const message = unlessMalformed(() => (packed ? readPacked(body, known) : readPlain(body)));
    if (message) this.apply(message);
    else this.desync();
    return message;
  }

  apply(message: ServerMessage): void {
    switch (message.kind) {
      case "welcome":
        this.takeWelcome(message);
        break;
      case "roster":
        this.roster = message.roster;
        break;
      case "round":
        this.round = message.round;
        break;
      case "reset":
        this.takeReset(message);
        break;
      case "changes":
        if (this.listening()) this.takeChanges(message);
        break;
      case "attachments":
        if (this.listening()) this.takeAttachments(message);
        break;
      case "prompts":
        if (this.listening()) this.takePrompts(message);
        break;
      case "digest":
        if (this.state !== "in_step") break;
        ++this.digestsChecked;
        if (message.value !== this.digest()) this.desync();
        break;
      case "parts": {
        const fragment = this.fragments.get(message.fragment);
        if (fragment) fragment.parts = message.polygons;
      }
    }
  }

  /** Returns the previous snapshot's tick if this snapshot is the newest and moves something, or else null. */
  readPoses(tick: number, block: PoseBlock): number | null {
    if (block.epoch !== this.reset.epoch % (block.brief ? 16 : 256) || !this.listening()) return null;
    const bodies = unlessMalformed(() => this.decoder.read(tick, block));
    if (!bodies) {
      this.desync();
      return null;
    }
    let motion = false;
    for (const body of bodies) motion = this.takePose(tick, body) || motion;
    if (block.to > 0) this.holdUnlisted(tick, block);

    const follows = this.newestPoses;
    if (follows !== null && tick <= follows) return null;
    this.newestPoses = tick;
    return motion ? follows : null;
  }

  /** Advances to `moment`, and drops the fragments that are gone by then. */
  advance(moment: number): Passed {
    this.moment = Math.max(this.moment, moment);
    const notDue = this.waiting.findIndex(({ tick }) => tick > this.moment);
    const changes = this.waiting.splice(0, notDue < 0 ? Infinity : notDue);
    const departed: MirrorFragment[] = [];
    for (const fragment of this.fragments.values()) {
      if (!fragment.gone || fragment.gone.tick > this.moment) continue;
      departed.push(fragment);
      this.fragments.delete(fragment.info.id);
    }
    const lostJoints = this.joints.advance(this.moment);
    if (this.joints.overfull) this.desync();
    const sounds = this.waitingSounds.filter(({ tick }) => tick <= this.moment);
    if (sounds.length > 0) this.waitingSounds = this.waitingSounds.filter(({ tick }) => tick > this.moment);
    return { changes, departed, lostJoints, sounds };
  }

  digest(): number {
    const alive = Array.from(this.fragments.values()).filter(({ gone }) => !gone);
    return digestOf(
      alive.map(({ info }) => info),
      this.scores,
      this.teamScores,
    );
  }

  private listening(): boolean {
    return this.state === "awaiting_state" || this.state === "in_step";
  }

  private living(id: number): MirrorFragment | undefined {
    const fragment = this.fragments.get(id);
    return fragment?.gone ? undefined : fragment;
  }

  private desync(): void {
    if (this.state !== "desynced") ++this.desyncs;
    this.state = "desynced";
  }

  // The fragments of one arena must never be drawn with the models of the next.
  private takeWelcome(welcome: Welcome): void {
    this.welcome = welcome;
    this.takeReset(this.reset);
    this.state = "empty";
  }

  private takeReset(reset: Reset): void {
    this.state = "awaiting_state";
    this.reset = reset;
    this.scores = [];
    this.teamScores = [];
    this.modeState = NO_BYTES;
    this.fragments.clear();
    this.newestId = 0;
    this.early.clear();
    this.decoder = new PoseDecoder(reset.fall);
    this.newestPoses = null;
    this.lastTick = null;
    this.tips.clear();
    this.waiting = [];
    this.joints = new JointTable();
    this.awaitedAnchors = null;
    this.prompts = PromptBoard.EMPTY;
    this.waitingSounds = [];
  }

  private takePrompts(changes: PromptChanges): void {
    this.prompts = this.prompts.after(changes, this.welcome?.player ?? 0);
    if (this.prompts.overfull) this.desync();
    const cues = changes.sounds.map((name) => ({ tick: changes.tick, name }));
    if (cues.length > 0) this.waitingSounds = this.waitingSounds.concat(cues).slice(-MAX_WAITING_SOUNDS);
  }

  private takeAttachments(attachments: Attachments): void {
    this.awaitedAnchors = attachments.anchors;
    if (this.state === "awaiting_state") this.joints.show(attachments);
    else this.joints.queue(attachments);
    if (this.joints.overfull) this.desync();
  }

  private takeChanges(changes: Changes): void {
    const { tick, left } = changes;
    const whole = this.state === "awaiting_state";
    for (const birth of changes.born) {
      const earlier =
        birth.info.id > this.newestId && unlessMalformed(() => this.decoder.dense.noteBirth(tick, birth));
      if (!earlier) {
        this.desync();
        return;
      }
      const { track } = this.takeBirth(birth, tick, whole ? 0 : tick);
      for (const sample of earlier) track.add(sample);
    }
    this.awaitedAnchors = null;
    for (const id of this.early.keys()) if (id <= this.newestId) this.early.delete(id);
    for (const { id, reason } of changes.gone) {
      const fragment = this.living(id);
      if (!fragment) {
        this.desync();
        return;
      }
      fragment.gone = { tick, reason };
    }
    if (left.length > 0) this.scores = this.scores.filter(({ player }) => !left.includes(player));
    this.scores = updated(this.scores, changes.scores, ({ player }) => player);
    this.teamScores = updated(this.teamScores, changes.teamScores, ({ team }) => team);
    this.modeState = changes.modeState ?? this.modeState;
    this.followSwipes(changes);

    this.state = "in_step";
    if (whole) return;
    if (tick > this.moment + 2 * MAX_UNSHOWN_TICKS) this.advance(tick - MAX_UNSHOWN_TICKS);
    this.waiting.push(changes);
  }

  private takeBirth({ info, pose, velocity }: Birth, tick: number, born: number): MirrorFragment {
    const track = new PoseTrack({ tick, pose }, velocity);
    const early = this.early.get(info.id);
    if (early) track.add(early);
    this.newestId = info.id;
    const held = this.awaitedAnchors?.get(info.id) ?? this.fragments.get(info.parent)?.anchors;
    const anchors = info.anchored && held ? held : [];
    const fragment = { info, born, gone: null, track, parts: [], anchors };
    this.fragments.set(info.id, fragment);
    return fragment;
  }

  private followSwipes({ tick, effects }: Changes): void {
    this.lastTick = tick;
    for (const effect of effects) {
      if (effect.kind !== "slash") continue;
      const tip = effect.continues ? effect.points[effect.points.length - 1] : undefined;
      if (tip) this.tips.set(effect.player, { ...tip });
      else this.tips.delete(effect.player);
    }
  }

  /** Whether it moves a fragment. */
  private takePose(tick: number, pose: BodyPose): boolean {
    const track = this.fragments.get(pose.id)?.track;
    if (track) {
      const was = track.newest.pose;
      track.add({ tick, pose });
      return was.x !== pose.x || was.y !== pose.y || was.angle !== pose.angle || was.asleep !== pose.asleep;
    }
    const known = this.early.get(pose.id);
    if (pose.id > this.newestId && (known ? tick > known.tick : this.early.size < MAX_EARLY_POSES)) {
      this.early.set(pose.id, { tick, pose });
    }
    return false;
  }

  // A fragment that a plain block leaves out has not moved, unless it is gone and its Gone is still in flight.
  private holdUnlisted(tick: number, { from, to }: PoseBlock): void {
    for (const { info, gone, track } of this.fragments.values()) {
      if (!gone && info.id >= from && info.id <= to && track.newest.tick < tick) {
        track.add({ tick, pose: track.newest.pose });
      }
    }
  }
}
