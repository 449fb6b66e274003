// The messages of the reliable stream as plain data, whichever encoding brought them. Shapes stay on the
// grid, since digests are made of them; all that is only drawn is in metres already.
import type {
  Denial,
  Effect,
  Encoding,
  Extent,
  Fragment,
  GoneReason,
  Joint,
  JointGone,
  Outcome,
  Prompt,
  Ring,
  Role,
  Roster,
  Round,
  Scenery,
  Score,
  Team,
  TeamScore,
  WallSprite,
} from "./types.js";
import type { Point, Shape } from "./units.js";

// In the order of the enums in kerf.fbs.
export const GONE_REASONS = ["cut", "debris", "fell", "removed", "exploded"] as const;
export const OUTCOMES = [
  "cut",
  "missed",
  "too_few_points",
  "too_many_points",
  "out_of_range",
  "too_long",
  "too_frequent",
  "not_playing",
  "spectator",
  "refused",
] as const;
export const JOINT_KINDS = ["rope", "hinge", "spring", "slider", "weld"] as const;
export const JOINT_ENDINGS = ["cut", "broken", "removed"] as const;
export const PROMPT_KINDS = ["text", "countdown", "button", "message"] as const;

/** A later server may have values that this release lacks. */
export function nameOf<Name>(names: readonly Name[], value: number): Name | "unknown" {
  return names[value] ?? "unknown";
}

/** In 512ths of a metre and 4,096ths of a turn. */
export interface WirePose {
  readonly x: number;
  readonly y: number;
  readonly angle: number;
  readonly asleep: boolean;
}

export interface BodyPose extends WirePose {
  readonly id: number;
}

/** In a pose's steps for each tick. */
export interface Velocity {
  readonly x: number;
  readonly y: number;
  readonly spin: number;
}

type NotInBirth = "rings" | "mesh" | "sprite" | "parts" | "anchors" | "sensor" | "provisional" | "replaces";

/** What never changes about a fragment. Its shape keeps its first ancestor's coordinates. */
export interface FragmentInfo extends Omit<Fragment, keyof WirePose | NotInBirth> {
  readonly centre: Point;
  readonly shape: Shape;
}

export interface Birth {
  readonly info: FragmentInfo;
  readonly pose: WirePose;
  readonly velocity: Velocity;
}

export interface Changes {
  readonly kind: "changes";
  readonly tick: number;
  readonly born: readonly Birth[];
  readonly gone: readonly { readonly id: number; readonly reason: GoneReason }[];
  readonly effects: readonly Effect[];
  readonly scores: readonly Score[];
  readonly teamScores: readonly TeamScore[];
  readonly left: readonly number[];
  readonly modeState: Uint8Array | null;
}

export interface JointEndInfo {
  readonly fragment: number;
  /** In the coordinates of that fragment's shape, or in the world. */
  readonly at: Point;
}

export interface JointInfo extends Omit<Joint, "a" | "b" | "line"> {
  readonly a: JointEndInfo;
  readonly b: JointEndInfo;
  /** The ends of a slider's travel, in the coordinates of `b`. */
  readonly rail: readonly Point[];
}

export interface JointEnding extends Omit<JointGone, "joint"> {
  readonly id: number;
}

/** What changed in one tick among ropes, joints and anchors. It comes before that tick's Changes. */
export interface Attachments {
  readonly kind: "attachments";
  readonly tick: number;
  /** Those that are new, or whose ends have moved to other fragments. */
  readonly joints: readonly JointInfo[];
  readonly gone: readonly JointEnding[];
  /** By fragment: of those that are spawned, or in a whole state of all. */
  readonly anchors: ReadonlyMap<number, readonly Point[]>;
}

export type PromptId = Pick<Prompt, "kind" | "key" | "player">;

/** What the mode said in one tick, to everyone or to this player. `cleared` applies first. */
export interface PromptChanges {
  readonly kind: "prompts";
  readonly tick: number;
  readonly cleared: readonly PromptId[];
  readonly set: readonly Prompt[];
  readonly teams: readonly Team[];
  readonly sounds: readonly string[];
  /** All who may not cut now; null if that has not changed. */
  readonly barred: readonly number[] | null;
}

export interface Picture {
  readonly hash: string;
  readonly extent: Extent;
  readonly crisp: boolean;
  readonly repeats: boolean;
}

export interface Model {
  readonly name: string;
  readonly shape: Shape;
  readonly colour: number;
  readonly sprite: Picture | null;
  readonly cutSprite: Picture | null;
  readonly cutSound: string;
  readonly sensor: boolean;
}

export interface Welcome {
  readonly kind: "welcome";
  readonly room: string;
  readonly player: number;
  readonly role: Role;
  readonly models: readonly Model[];
  readonly walls: readonly {
    readonly rings: readonly Ring[];
    readonly colour: number;
    readonly sprite: Picture | null;
    readonly pose: WallSprite["pose"];
  }[];
  readonly backdrop: Picture | null;
  readonly sounds: readonly { readonly name: string; readonly hash: string }[];
  /** The speed at which two halves part, in metres a second. */
  readonly cutPush: number;
  /** Whether a stroke cuts what its player saw, or what is there when it arrives. */
  readonly lagCompensation: boolean;
  /** The part of the scenery that names no file. */
  readonly scenery: Omit<Scenery, "models" | "walls" | "backdrop" | "sounds">;
}

export interface Reset {
  readonly kind: "reset";
  readonly epoch: number;
  readonly match: string;
  /** Gravity in 256ths of a pose step per tick squared. */
  readonly fall: Point;
}

export interface StrokeResult {
  readonly kind: "result";
  readonly id: number;
  readonly outcome: Outcome;
  readonly cuts: number;
  readonly points: number;
  /** Only the plain encoding has one. */
  readonly reason?: string;
}

export type ServerMessage =
  | Attachments
  | Changes
  | PromptChanges
  | Welcome
  | Reset
  | StrokeResult
  | { readonly kind: "hello"; readonly offersDense: boolean }
  | { readonly kind: "skipped" }
  | { readonly kind: "roster"; readonly roster: Roster }
  | { readonly kind: "round"; readonly round: Round }
  | { readonly kind: "denial"; readonly denial: Denial }
  | { readonly kind: "digest"; readonly value: number }
  | { readonly kind: "parts"; readonly fragment: number; readonly polygons: Shape };

/** The epoch and moment that the player was looking at. */
export interface ViewTime {
  readonly epoch: number;
  readonly moment: number;
}

export interface Stroke {
  readonly kind: "stroke";
  readonly id: number;
  readonly viewTime: ViewTime;
  readonly points: Ring;
  /** The same in each stretch of a swipe; 0 for a stroke that stands alone. */
  readonly swipe: number;
  readonly lifts: boolean;
}

export interface Command {
  readonly kind: "command";
  readonly command: "Rename" | "Start" | "Stop" | "ChooseArena" | "Kick";
  readonly name: string;
  readonly player: number;
}

export type ClientMessage =
  | Stroke
  | Command
  | { readonly kind: "choice"; readonly encoding: Encoding }
  | { readonly kind: "modeInput"; readonly data: Uint8Array }
  | { readonly kind: "press"; readonly key: string }
  | { readonly kind: "showParts"; readonly on: boolean }
  | { readonly kind: "resync" | "leave" };
