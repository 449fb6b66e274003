// Records in the plain encoding: each is one FlatBuffer.
import {
  type Attachments,
  type Birth,
  type Changes,
  GONE_REASONS,
  JOINT_ENDINGS,
  JOINT_KINDS,
  type JointInfo,
  type Model,
  nameOf,
  OUTCOMES,
  type Picture,
  PROMPT_KINDS,
  type PromptChanges,
  type ServerMessage,
  type Welcome,
  type WirePose,
} from "./messages.js";
import { CheckedBuffer, Malformed, present, repeat } from "./readers.js";
import type { Effect, Extent, Prompt, Roster, Round, Score, StrokeLimits, Vec2 } from "./types.js";
import {
  ANGLE_STEPS,
  clamp,
  GRID_PER_METRE,
  inRange,
  MAX_POSE_STEPS,
  MAX_PROMPTS,
  type Point,
  type Shape,
  TICKS_PER_SECOND,
  toMetres,
} from "./units.js";
import * as wire from "./wire.js";

const PHASES = ["lobby", "countdown", "play", "results"] as const;
const STORAGES = ["pending", "stored", "failed"] as const;
const MAX_FALL = 1 << 14;

// Generated code gives a vector as two methods: `name(index)` and `nameLength()`.
function items<Name extends string, Table extends Record<Name, (index: number) => unknown>>(
  table: Table & Record<`${NoInfer<Name>}Length`, () => number>,
  name: Name,
): NonNullable<ReturnType<Table[Name]>>[] {
  const lengths: Record<`${Name}Length`, () => number> = table;
  return repeat(lengths[`${name}Length`](), (i) => table[name](i) as NonNullable<ReturnType<Table[Name]>>);
}

function vectorOf(flat: wire.Vec2 | wire.Point | null | undefined): Vec2 {
  return { x: flat?.x() ?? 0, y: flat?.y() ?? 0 };
}

function positionOf(flat: wire.Point | null): Vec2 {
  return toMetres(vectorOf(flat));
}

function extentOf(flat: wire.Extent | null): Extent {
  return { low: vectorOf(flat?.low()), high: vectorOf(flat?.high()) };
}

function pointsOf(flat: wire.Point[]): Point[] {
  const points = flat.map(vectorOf);
  if (!points.every((point) => inRange(point))) throw new Malformed("a point is out of range");
  return points;
}

function shapeOf(rings: wire.Ring[]): Shape {
  return rings.map((flat) => {
    const ring = pointsOf(items(flat, "points"));
    if (ring.length < 3) throw new Malformed("a ring has under 3 points");
    return ring;
  });
}

function solidOf(flat: wire.Birth | wire.Model): Shape {
  if (flat.ringsLength() === 0) throw new Malformed("a shape has no ring");
  return shapeOf(items(flat, "rings"));
}

export function poseOf(flat: wire.Pose | null): WirePose {
  return {
    x: clamp(flat?.x() ?? 0, -MAX_POSE_STEPS, MAX_POSE_STEPS),
    y: clamp(flat?.y() ?? 0, -MAX_POSE_STEPS, MAX_POSE_STEPS),
    angle: (flat?.angle() ?? 0) % ANGLE_STEPS,
    asleep: flat?.asleep() ?? false,
  };
}

function scoreOf(flat: wire.Score | wire.Standing): Score {
  return { player: flat.player(), team: flat.team(), points: flat.points() };
}

function pictureOf(flat: wire.Picture | null): Picture | null {
  if (!flat) return null;
  return { hash: flat.hash() ?? "", extent: extentOf(flat.extent()), crisp: flat.crisp(), repeats: flat.repeats() };
}

function modelOf(flat: wire.Model): Model {
  const hash = flat.sprite();
  return {
    name: flat.name() ?? "",
    shape: solidOf(flat),
    colour: flat.colour(),
    sprite: hash === null ? null : { hash, extent: extentOf(flat.spriteExtent()), crisp: flat.crisp(), repeats: false },
    cutSprite: pictureOf(flat.cutSprite()),
    cutSound: flat.cutSound() ?? "",
    sensor: flat.sensor(),
  };
}

// The first release's servers send no limits. The schema's defaults are theirs.
function limitsOf(flat: wire.StrokeLimits | null): StrokeLimits {
  const limits = {
    maxLength: flat?.maxLength() ?? 64,
    strokesPerSecond: flat?.strokesPerSecond() ?? 10,
    maxSwipeTime: ((flat?.maxSwipeTicks() ?? 300) * 1000) / TICKS_PER_SECOND,
    maxSwipePause: ((flat?.maxSwipePauseTicks() ?? 45) * 1000) / TICKS_PER_SECOND,
    bladeStamina: flat?.bladeStamina() ?? 0,
    bladeRecovery: flat?.bladeRecovery() ?? 0,
    ...(flat?.straight() ? { straight: true } : {}),
  };
  if (!(limits.maxLength > 0 && limits.strokesPerSecond > 0))
    throw new Malformed("a limit on strokes is not a positive number");
  if (!(limits.bladeStamina >= 0 && limits.bladeRecovery >= 0))
    throw new Malformed("a limit on the blade is negative or no number");
  return limits;
}

function welcomeOf(flat: wire.Welcome): Welcome {
  const scenery = present(flat.scenery(), "a welcome has no scenery");
  return {
    kind: "welcome",
    room: flat.room() ?? "",
    player: flat.player(),
    role: flat.role() === wire.Role.Player ? "player" : "spectator",
    models: items(scenery, "models").map(modelOf),
    walls: items(scenery, "walls").map((wall) => ({
      rings: shapeOf(items(wall, "rings")).map((ring) => ring.map((point) => toMetres(point))),
      colour: wall.colour(),
      sprite: pictureOf(wall.sprite()),
      pose: { ...vectorOf(wall.spriteAt()), angle: wall.spriteAngle() },
    })),
    backdrop: pictureOf(scenery.backdrop()),
    sounds: items(scenery, "sounds").map((sound) => ({ name: sound.name() ?? "", hash: sound.hash() ?? "" })),
    cutPush: scenery.cutPush(),
    lagCompensation: scenery.lagCompensation(),
    scenery: {
      arena: scenery.arena() ?? "",
      mode: scenery.mode() ?? "",
      title: scenery.title() ?? "",
      description: scenery.description() ?? "",
      view: extentOf(scenery.view()),
      gravity: vectorOf(scenery.gravity()),
      background: scenery.background(),
      swipes: scenery.swipes(),
      limits: limitsOf(scenery.limits()),
      zones: items(scenery, "zones").map((zone) => ({
        name: zone.name() ?? "",
        outline: items(zone, "outline").map(positionOf),
        colour: zone.colour(),
        label: zone.label() ?? "",
      })),
    },
  };
}

function rosterOf(flat: wire.Roster): Roster {
  return {
    players: items(flat, "players").map((member) => ({
      player: member.player(),
      name: member.name() ?? "",
      colour: member.colour(),
      connected: member.connected(),
    })),
    spectators: flat.spectators(),
    host: flat.host(),
    minPlayers: flat.minPlayers(),
  };
}

function roundOf(flat: wire.Round): Round {
  return {
    number: flat.number(),
    phase: nameOf(PHASES, flat.phase()),
    endsAt: flat.endsAt(),
    ranking: items(flat, "ranking").map((standing) => ({ ...scoreOf(standing), rank: standing.rank() })),
    storage: nameOf(STORAGES, flat.storage()),
    outcome: flat.outcome() ?? "",
    participants: items(flat, "participants").map((row) => ({
      ...scoreOf(row),
      rank: row.rank(),
      name: row.name() ?? "",
      left: row.left(),
    })),
    endedEarly: flat.endedEarly(),
    waitsForHost: flat.waitsForHost(),
    isLast: flat.isLast(),
    draining: flat.draining(),
  };
}

function birthOf(flat: wire.Birth): Birth {
  const velocity = flat.velocity();
  return {
    info: {
      id: flat.id(),
      parent: flat.parent(),
      model: flat.model(),
      colour: flat.colour(),
      tag: flat.tag(),
      anchored: flat.anchored(),
      uncuttable: flat.uncuttable(),
      bomb: flat.bomb(),
      centre: vectorOf(flat.centre()),
      shape: solidOf(flat),
      cutBy: flat.cutBy(),
    },
    pose: poseOf(flat.pose()),
    velocity: { x: velocity?.x() ?? 0, y: velocity?.y() ?? 0, spin: velocity?.spin() ?? 0 },
  };
}

function effectsOf(flat: wire.Changes): Effect[] {
  return [
    ...items(flat, "slashes").map((slash): Effect => ({
      kind: "slash",
      player: slash.player(),
      continues: slash.continues(),
      points: items(slash, "points").map(positionOf),
    })),
    ...items(flat, "awards").map((award): Effect => ({
      kind: "award",
      player: award.player(),
      points: award.points(),
      at: positionOf(award.at()),
      label: award.label() ?? "",
    })),
    ...items(flat, "debris").map((debris): Effect => ({
      kind: "debris",
      at: positionOf(debris.at()),
      colour: debris.colour(),
      area: debris.area() / 1e6,
    })),
    ...items(flat, "blasts").map((blast): Effect => ({
      kind: "blast",
      player: blast.player(),
      at: positionOf(blast.at()),
      radius: blast.radius() / GRID_PER_METRE,
    })),
  ];
}

function changesOf(flat: wire.Changes): Changes {
  return {
    kind: "changes",
    tick: flat.tick(),
    born: items(flat, "born").map(birthOf),
    gone: items(flat, "gone").map((gone) => ({ id: gone.id(), reason: nameOf(GONE_REASONS, gone.reason()) })),
    effects: effectsOf(flat),
    scores: items(flat, "scores").map(scoreOf),
    teamScores: items(flat, "teamScores").map((score) => ({ team: score.team(), points: score.points() })),
    left: items(flat, "left"),
    modeState: flat.modeStateArray()?.slice() ?? null,
  };
}

function jointOf(flat: wire.Joint): JointInfo {
  const endOf = (end: wire.JointEnd | null) => ({ fragment: end?.fragment() ?? 0, at: vectorOf(end?.at()) });
  return {
    id: flat.id(),
    kind: nameOf(JOINT_KINDS, flat.kind()),
    name: flat.name() ?? "",
    colour: flat.colour(),
    uncuttable: flat.uncuttable(),
    length: flat.length() / GRID_PER_METRE,
    a: endOf(flat.a()),
    b: endOf(flat.b()),
    rail: [vectorOf(flat.railFrom()), vectorOf(flat.railTo())],
  };
}

function attachmentsOf(flat: wire.Attachments): Attachments {
  return {
    kind: "attachments",
    tick: flat.tick(),
    joints: items(flat, "joints").map(jointOf),
    gone: items(flat, "gone").map((gone) => ({
      id: gone.id(),
      reason: nameOf(JOINT_ENDINGS, gone.reason()),
      player: gone.cutBy(),
      at: positionOf(gone.at()),
    })),
    anchors: new Map(items(flat, "anchors").map((each) => [each.fragment(), pointsOf(items(each, "points"))])),
  };
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Null for a kind that this release does not know. */
function promptOf(flat: wire.Prompt): Prompt | null {
  const kind = nameOf(PROMPT_KINDS, flat.kind());
  const common = { key: flat.key() ?? "", player: flat.player(), text: flat.text() ?? "" };
  switch (kind) {
    case "text":
      return { kind, ...common, at: flat.at() && positionOf(flat.at()) };
    case "countdown":
      return { kind, ...common, ticksBeforeEnd: flat.ticksBeforeEnd() };
    case "button":
      return { kind, ...common };
    case "message":
      return { kind, ...common, value: parsed(common.text) };
    case "unknown":
      return null;
  }
}

function promptChangesOf(flat: wire.Prompts): PromptChanges {
  if (Math.max(flat.clearedLength(), flat.setLength()) > MAX_PROMPTS) throw new Malformed("too many prompts");
  return {
    kind: "prompts",
    tick: flat.tick(),
    cleared: items(flat, "cleared").flatMap((each) => promptOf(each) ?? []),
    set: items(flat, "set").flatMap((each) => promptOf(each) ?? []),
    teams: items(flat, "teams").map((each) => ({ team: each.team(), name: each.name() ?? "", colour: each.colour() })),
    sounds: items(flat, "sounds").map((cue) => cue.name() ?? ""),
    barred: hasBarred(flat) ? items(flat, "barred") : null,
  };
}

// An empty list differs from an absent one. The generated barredArray() would tell, but throws on unaligned bytes.
function hasBarred({ bb, bb_pos: position }: wire.Prompts): boolean {
  const BARRED_SLOT = 14; // In the vtable: the sixth field.
  return Boolean(bb?.__offset(position, BARRED_SLOT));
}

/** "skipped" is a message that this release does not know. Throws Malformed. */
export function readPlain(record: Uint8Array): ServerMessage {
  const message = wire.Message.getRootAsMessage(new CheckedBuffer(record));
  const body = <Table extends object>(table: Table): Table =>
    present(message.body(table) as Table | null, "a message has no body");
  switch (message.bodyType()) {
    case wire.Body.Hello:
      return {
        kind: "hello",
        offersDense: body(new wire.Hello()).encodingsArray()?.includes(wire.Encoding.Dense) ?? false,
      };
    case wire.Body.Welcome:
      return welcomeOf(body(new wire.Welcome()));
    case wire.Body.Roster:
      return { kind: "roster", roster: rosterOf(body(new wire.Roster())) };
    case wire.Body.Round:
      return { kind: "round", round: roundOf(body(new wire.Round())) };
    case wire.Body.Changes:
      return changesOf(body(new wire.Changes()));
    case wire.Body.Attachments:
      return attachmentsOf(body(new wire.Attachments()));
    case wire.Body.Prompts:
      return promptChangesOf(body(new wire.Prompts()));
    case wire.Body.Denial: {
      const flat = body(new wire.Denial());
      return { kind: "denial", denial: { code: flat.code() ?? "", message: flat.message() ?? "" } };
    }
    case wire.Body.Digest:
      return { kind: "digest", value: body(new wire.Digest()).value() };
    case wire.Body.Parts: {
      const flat = body(new wire.Parts());
      return { kind: "parts", fragment: flat.fragment(), polygons: shapeOf(items(flat, "polygons")) };
    }
    case wire.Body.Reset: {
      const flat = body(new wire.Reset());
      const fall = {
        x: clamp(flat.fallX(), -MAX_FALL, MAX_FALL),
        y: clamp(flat.fallY(), -MAX_FALL, MAX_FALL),
      };
      return { kind: "reset", epoch: flat.epoch(), match: flat.matchId() ?? "", fall };
    }
    case wire.Body.StrokeResult: {
      const flat = body(new wire.StrokeResult());
      const outcome = nameOf(OUTCOMES, flat.outcome());
      const reason = flat.reason() ?? "";
      return { kind: "result", id: flat.id(), outcome, cuts: flat.cuts(), points: flat.points(), reason };
    }
    default:
      return { kind: "skipped" };
  }
}
