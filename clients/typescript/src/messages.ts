// The messages of the reliable stream as plain data, whichever encoding brought them. Shapes stay on the
// grid, since digests are made of them; all that is only drawn is in metres already.
import type {
  Effect,
  Encoding,
  Extent,
  Fragment,
  GoneReason,
  Outcome,
  Ring,
  Role,
  Roster,
  Round,
  Scenery,
  Score,
  TeamScore,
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
] as const;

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

/** What never changes about a fragment. Its shape keeps its first ancestor's coordinates. */
export interface FragmentInfo extends Omit<Fragment, keyof WirePose | "rings" | "mesh" | "sprite" | "parts"> {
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

export interface Model {
  readonly name: string;
  readonly shape: Shape;
  readonly colour: number;
  readonly sprite: { readonly hash: string; readonly extent: Extent } | null;
}

export interface Welcome {
  readonly kind: "welcome";
  readonly room: string;
  readonly player: number;
  readonly role: Role;
  readonly models: readonly Model[];
  readonly scenery: Omit<Scenery, "models">;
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
}

export type ServerMessage =
  | Changes
  | Welcome
  | Reset
  | StrokeResult
  | { readonly kind: "hello" | "skipped" }
  | { readonly kind: "roster"; readonly roster: Roster }
  | { readonly kind: "round"; readonly round: Round }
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

export type ClientMessage =
  | Stroke
  | { readonly kind: "choice"; readonly encoding: Encoding }
  | { readonly kind: "modeInput"; readonly data: Uint8Array }
  | { readonly kind: "showParts"; readonly on: boolean }
  | { readonly kind: "resync" | "leave" };
