// All that the library shows its callers. Lengths are metres with y up, angles are radians anticlockwise,
// times are milliseconds, and colours are 0xRRGGBB.

// ---- What the caller supplies

export interface HttpRequest {
  readonly method: "GET" | "POST";
  readonly url: string;
  /** JSON. */
  readonly body?: string;
}

export interface HttpAnswer {
  readonly status: number;
  readonly body: Uint8Array;
}

export interface SocketEvents {
  open(): void;
  message(frame: Uint8Array): void;
  /** Also for a socket that never opened. */
  close(code: number): void;
}

export interface Socket {
  send(frame: Uint8Array): void;
  close(): void;
}

/** The library's only way to the outside. `browserPlatform()` makes one from the usual globals. */
export interface Platform {
  /** Rejects only if no answer came. */
  http(request: HttpRequest): Promise<HttpAnswer>;
  /** Opens a binary WebSocket. */
  openSocket(url: string, events: SocketEvents): Socket;
  /** A clock that never goes back. */
  now(): number;
  /** Calls `action` once, later. The function that it returns cancels that. */
  after(delay: number, action: () => void): () => void;
}

export interface Endpoint {
  /** Such as "https://example.com/kerf/". A query or a fragment is ignored. */
  readonly server: string;
  readonly platform: Platform;
}

// ---- What there is to draw

export interface Vec2 {
  readonly x: number;
  readonly y: number;
}

export interface Extent {
  readonly low: Vec2;
  readonly high: Vec2;
}

/** Closed without repeating its first point. A shape is its outline, then its holes. */
export type Ring = readonly Vec2[];

/** What the server refuses in this arena. `swipeTo` keeps within the limits on length and time by itself. */
export interface StrokeLimits {
  /** Of one stroke, or of a whole swipe. */
  readonly maxLength: number;
  /** A swipe counts once. A second's worth may come at once. */
  readonly strokesPerSecond: number;
  /** From the arrival of a swipe's first stretch to that of its last. */
  readonly maxSwipeTime: number;
  /** With no stretch for longer, the server lifts the blade. */
  readonly maxSwipePause: number;
  /** The length that a rested blade can draw. With 0, it never tires. */
  readonly bladeStamina: number;
  /** The length that an empty one gets back each second. One that is half spent gets half as much. */
  readonly bladeRecovery: number;
  /** True if only the first and the last point of a stroke or swipe count; otherwise absent. */
  readonly straight?: boolean;
}

export interface Scenery {
  readonly arena: string;
  readonly mode: string;
  /** For players to read. Either may be empty. */
  readonly title: string;
  /** How to play. */
  readonly description: string;
  /** What a camera should show. */
  readonly view: Extent;
  readonly gravity: Vec2;
  readonly background: number;
  /** Whether the blade should cut while it is drawn (`swipeTo`), or on release (`stroke`). */
  readonly swipes: boolean;
  readonly limits: StrokeLimits;
  /** The shapes before any cut. Load their sprites early. */
  readonly models: readonly {
    readonly name: string;
    readonly colour: number;
    readonly spriteUrl: string | null;
    /** What its pieces show in place of the sprite. */
    readonly cutSpriteUrl: string | null;
    /** The name of one of `sounds`, to play when it or one of its pieces is cut; or "". */
    readonly cutSound: string;
    readonly sensor: boolean;
  }[];
  readonly walls: readonly Wall[];
  readonly zones: readonly Zone[];
  /** Its extent is in the world. Show only the part within `view`: the rest may be other frames of a sheet. */
  readonly backdrop: Sprite | null;
  /** Each is an Ogg, MP3 or WAV file. */
  readonly sounds: readonly { readonly name: string; readonly url: string }[];
}

export interface Wall {
  /** In the world. */
  readonly rings: readonly Ring[];
  readonly colour: number;
  readonly sprite: WallSprite | null;
}

export interface Zone {
  readonly name: string;
  readonly outline: Ring;
  readonly colour: number;
  /** What to write on it, such as "×3". */
  readonly label: string;
}

export interface Sprite {
  readonly url: string;
  /** What the whole picture covers, in coordinates around the fragment's centre. Its first row is at `high.y`. */
  readonly extent: Extent;
  /** u = x * scale.x + offset.x, and v alike. (0, 0) is the picture's top left, (1, 1) its bottom right. */
  readonly scale: Vec2;
  readonly offset: Vec2;
  /** It is pixel art: draw its pixels as squares, with no smoothing. */
  readonly crisp?: boolean;
}

/** `meshOf(wall.rings, wall.sprite)` gives texture coordinates that allow for the pose. */
export interface WallSprite extends Sprite {
  /** The extent is turned by `angle`, and then moved to (`x`, `y`). */
  readonly pose: { readonly x: number; readonly y: number; readonly angle: number };
  /** It tiles the plane. */
  readonly repeats: boolean;
}

export interface Mesh {
  /** x, y, x, y…: the points of the rings, in order. */
  readonly vertices: Float32Array;
  /** Three for each triangle, anticlockwise. */
  readonly indices: Uint32Array;
  /** u, v for each vertex; null without a sprite. */
  readonly uvs: Float32Array | null;
}

/**
 * One object for as long as the fragment shows, so it can key a Map of paths or meshes. Its geometry is
 * relative to its centre, and never changes: turn it by `angle`, then move it to (`x`, `y`).
 */
export interface Fragment {
  /** Unique within a match. A provisional piece's is 2³¹ or more, and means nothing to the server. */
  readonly id: number;
  /** 0 for one that was spawned. */
  readonly parent: number;
  /** The player whose cut made it, or 0. */
  readonly cutBy: number;
  /** Its index in `Scenery.models`. */
  readonly model: number;
  /** With `predict`, it fades from that of the provisional piece before it, so read it in each frame. */
  readonly colour: number;
  /** A value that the mode may set and read. */
  readonly tag: number;
  readonly anchored: boolean;
  readonly uncuttable: boolean;
  readonly bomb: boolean;
  /** Everything passes through it. */
  readonly sensor: boolean;
  /** It is a predicted piece, which the server's own will replace. */
  readonly provisional: boolean;
  /** The id of the provisional piece whose place it took, or 0. It goes back to 0 once the change has faded. */
  readonly replaces: number;
  readonly rings: readonly Ring[];
  /** The points that hold it in place, if it is `anchored`. */
  readonly anchors: readonly Vec2[];
  /** Made on first use. */
  readonly mesh: Mesh;
  readonly sprite: Sprite | null;
  /** The convex polygons that the physics has for it; empty unless `showParts(true)`. */
  readonly parts: readonly Ring[];
  readonly x: number;
  readonly y: number;
  readonly angle: number;
  readonly asleep: boolean;
}

export type GoneReason = "cut" | "debris" | "fell" | "removed" | "exploded" | "unknown";

/** Positions are in world coordinates. A player's own slashes come too. */
export type Effect =
  | { readonly kind: "slash"; readonly player: number; readonly points: Ring; readonly continues: boolean }
  | { readonly kind: "debris"; readonly at: Vec2; readonly colour: number; readonly area: number }
  | {
      readonly kind: "award";
      readonly player: number;
      readonly points: number;
      readonly at: Vec2;
      readonly label: string;
    }
  | { readonly kind: "blast"; readonly player: number; readonly at: Vec2; readonly radius: number }
  | { readonly kind: "gone"; readonly fragment: Fragment; readonly reason: GoneReason };

export type JointKind = "rope" | "hinge" | "spring" | "slider" | "weld" | "unknown";

export interface JointEnd {
  /** The id of the fragment that holds it, or 0 for the world. It changes when that fragment is cut. */
  readonly fragment: number;
  /** In the world. */
  readonly at: Vec2;
}

/** A rope or a joint at one moment. Each frame has new objects, so key your own by `id`. */
export interface Joint {
  /** Unique within a match. */
  readonly id: number;
  readonly kind: JointKind;
  /** Often empty. */
  readonly name: string;
  readonly colour: number;
  /** Of a rope. No stroke cuts the other kinds. */
  readonly uncuttable: boolean;
  /** Of a rope, or of a spring at rest. */
  readonly length: number;
  readonly a: JointEnd;
  readonly b: JointEnd;
  /** In the world: a rope's curve from `a` to `b`, the two ends of a slider's rail, or else `a` and `b`. */
  readonly line: readonly Vec2[];
}

export interface JointGone {
  /** As it was when it went. */
  readonly joint: Joint;
  /** By a stroke; by a force; or by the mode, or with a fragment that held it. */
  readonly reason: "cut" | "broken" | "removed" | "unknown";
  /** Who cut it, or 0. */
  readonly player: number;
  /** Where it was cut, or else where its end `a` was. */
  readonly at: Vec2;
}

export interface Frame {
  /** In order of id. */
  readonly fragments: readonly Fragment[];
  /** Those that fell due since the frame before. */
  readonly effects: readonly Effect[];
  /** Ropes and joints, in order of id. */
  readonly joints: readonly Joint[];
  /** Those that went since the frame before. */
  readonly jointsGone: readonly JointGone[];
  /** The mode's sound cues that fell due since the frame before. Each is the name of one of `Scenery.sounds`. */
  readonly sounds: readonly string[];
}

interface PromptOf<Kind> {
  readonly kind: Kind;
  /** The mode's name for it. No two of `View.prompts` have the same kind and key. */
  readonly key: string;
  /** The one player who has it, or 0 for everyone. */
  readonly player: number;
  /** It may hold what players wrote, so never treat it as markup. */
  readonly text: string;
}

export interface TextPrompt extends PromptOf<"text"> {
  /** Where in the world to write it; null for a line that goes beside the field. */
  readonly at: Vec2 | null;
}

/** Its text is a caption, which may be empty. See `View.timeLeftOn`. */
export interface CountdownPrompt extends PromptOf<"countdown"> {
  /** It reaches 0 this many ticks before `Round.endsAt`. */
  readonly ticksBeforeEnd: number;
}

/** Its text is its label. See `Game.press`. */
export type ButtonPrompt = PromptOf<"button">;

/** For your game's code, and not to be shown. Its text is JSON. */
export interface MessagePrompt extends PromptOf<"message"> {
  /** The text, parsed; undefined if it is not JSON. */
  readonly value: unknown;
}

/** Something that the mode says. It stands until the mode changes or clears it, or the next match begins. */
export type Prompt = TextPrompt | CountdownPrompt | ButtonPrompt | MessagePrompt;

export interface Team {
  readonly team: number;
  readonly name: string;
  readonly colour: number;
}

export type Phase = "lobby" | "countdown" | "play" | "results" | "unknown";
export type Role = "player" | "spectator";
export type Encoding = "plain" | "packed" | "dense";

export interface Member {
  readonly player: number;
  readonly name: string;
  readonly colour: number;
  readonly connected: boolean;
}

export interface Roster {
  readonly players: readonly Member[];
  readonly spectators: number;
  /** The player who runs a room that has a waiting room; else 0. */
  readonly host: number;
  /** So many must be connected for a round to start. */
  readonly minPlayers: number;
}

export interface TeamScore {
  /** 0 for none. */
  readonly team: number;
  readonly points: number;
}

export interface Score extends TeamScore {
  readonly player: number;
}

export interface Standing extends Score {
  /** Equal scores share a rank. 0 in a mode with no winner. */
  readonly rank: number;
}

/** One row of a round's result. */
export interface Participant extends Standing {
  readonly name: string;
  /** They gave up their seat during the round, and have no rank. */
  readonly left: boolean;
}

export interface Round {
  readonly number: number;
  readonly phase: Phase;
  /** The tick at which the phase ends, or 0. See `View.timeLeft`. */
  readonly endsAt: number;
  /** In the results phase, once `storage` is "stored". While it is "failed", the server keeps trying. */
  readonly ranking: readonly Standing[];
  readonly storage: "pending" | "stored" | "failed" | "unknown";
  /** The mode's word for how the round ended, such as "won". It comes with the ranking, and may be empty. */
  readonly outcome: string;
  /** The ranking with its names, and then the last 32 who left. It is empty in the first release's replays. */
  readonly participants: readonly Participant[];
  /** It was stopped or abandoned. This comes with the ranking too. */
  readonly endedEarly: boolean;
  /** In the lobby and the results: the next round starts only when the host says so. */
  readonly waitsForHost: boolean;
  /** No round follows this one. */
  readonly isLast: boolean;
  /** The server is going down, and may not finish this round. */
  readonly draining: boolean;
}

/** A room, live or replayed. Its objects and lists are new only when they may have changed. */
export interface View {
  /** Moves on to the moment that should be drawn now. Call it once for each frame. */
  advance(): Frame;
  /** Null until the room has been entered. It is replaced when the room moves to another arena. */
  readonly scenery: Scenery | null;
  readonly round: Round;
  /** The time left in the round's present phase; null if it has no set end. */
  readonly timeLeft: number | null;
  /** The id that names its result and replay; empty before the first. */
  readonly match: string;
  readonly roster: Roster;
  /** In order of player. */
  readonly scores: readonly Score[];
  readonly teamScores: readonly TeamScore[];
  readonly modeState: Uint8Array;
  /** Oldest first. This player's own prompt hides everyone's of the same kind and key. */
  readonly prompts: readonly Prompt[];
  /** The time until a countdown reaches 0; null unless a round is in play. */
  timeLeftOn(countdown: CountdownPrompt): number | null;
  /** Those that the mode has named, in order of id. */
  readonly teams: readonly Team[];
  /** The players whom the mode does not let cut now. */
  readonly barred: readonly number[];
}

// ---- A live game: connect(options)

/** The answer to a join. The token and the seat are secrets. */
export interface Ticket {
  /** In base64. It opens one connection. */
  readonly token: string;
  readonly room: string;
  readonly player: number;
  /** Rejoins as the same player, with the same score; empty if there is none. */
  readonly seat: string;
  /** Only a room with a waiting room gives it. */
  readonly invite?: string;
}

export interface JoinRequest {
  readonly name?: string;
  /** Finds or opens a public room. With neither this nor `room`, the server chooses. */
  readonly arena?: string;
  /** A public room's id, or an invite code. */
  readonly room?: string;
  readonly role?: Role;
  /** From `Game.seat` of an earlier run. It overrides the rest. */
  readonly seat?: string;
  /** Opens a private room in `arena`, with a waiting room and this player as its host. See `Game.invite`. */
  readonly waitingRoom?: boolean;
  /** Any text that stays the same on this device. A room that has kicked the player knows them again by it. */
  readonly device?: string;
}

export interface GameOptions extends Endpoint, JoinRequest {
  /** From your backend, instead of the first join. */
  readonly ticket?: Ticket;
  /** "dense" unless told, or "packed" from a server that lacks that. */
  readonly encoding?: Encoding;
  /** Shows the player's own cuts in the next frame, as provisional pieces that the server's then replace. */
  readonly predict?: boolean;
  /** How long to keep trying: before the first connection (3 s), and after losing one (65 s). */
  readonly patience?: { readonly join?: number; readonly rejoin?: number };
  /** Called when `status` changes. By "connected", `seat` and `room` are set. */
  readonly onStatus?: (status: Status) => void;
  /** Called exactly once for each stroke or swipe. */
  readonly onResult?: (result: GestureResult) => void;
  /** Called when the room refuses a `rename`, or something that only its host may ask. */
  readonly onDenial?: (denial: Denial) => void;
}

export interface Denial {
  /** For programs, such as "not_host". */
  readonly code: string;
  /** For people. */
  readonly message: string;
}

export interface Status {
  readonly state: "joining" | "connected" | "rejoining" | "leaving" | "ended";
  /**
   * Why it ended or is trying again, or "" while all is well: "left", "unreachable", "lost", the server's
   * refusal of a join (such as "bad_seat"), or its goodbye (such as "kicked" or "restarting").
   */
  readonly code: string;
  /** One or two sentences, for the player. */
  readonly message: string;
}

export type Outcome =
  | "cut"
  | "missed"
  | "too_few_points"
  | "too_many_points"
  | "out_of_range"
  | "too_long"
  | "too_frequent"
  | "not_playing"
  | "spectator"
  | "refused"
  | "unknown";

export interface GestureResult {
  readonly id: number;
  /** "cut" if any stretch cut; or else the first refusal. */
  readonly outcome: Outcome;
  /** The mode's words for the player, if the outcome is "refused" and it gave any. Show them as text. */
  readonly reason?: string;
  readonly cuts: number;
  readonly points: number;
  /** The connection ended first. The server may or may not have applied the rest. */
  readonly lost: boolean;
}

export interface Stats {
  readonly roundTrip: number;
  /** How far behind the newest packet the picture is drawn. */
  readonly delay: number;
  /** Since the server was last heard. Over 1.5 s is worth telling the player: less may mend unnoticed. */
  readonly silence: number;
  /** Of WebSocket payload, over the last second or so. */
  readonly downKbps: number;
  readonly upKbps: number;
  /** These three are over all connections. */
  readonly digestsChecked: number;
  readonly desyncs: number;
  readonly rejoins: number;
}

/**
 * Joins, and rejoins by itself. It stays connected whether or not `advance` is called. Beside a connection that
 * has gone silent it tries a second, and `status` stays "connected" for as long as the first is open.
 */
export interface Game extends View {
  readonly status: Status;
  readonly room: string;
  /** 0 for a spectator. */
  readonly player: number;
  readonly role: Role;
  /** A secret to keep across a reload, and to hand back as `seat`. Empty if there is none. */
  readonly seat: string;
  /** For friends to enter with, as their `room`. Empty unless the room has a waiting room. */
  readonly invite: string;
  readonly stats: Stats;

  /** Whether this is a connected player who is not `barred`, and a round is in play. */
  readonly canCut: boolean;
  /**
   * Cuts along a line through what the last frame showed. One of over 32 points is thinned first.
   * Gives the id of its result; or 0, and sends nothing, unless `canCut` and each point is within ±256 m.
   */
  stroke(points: readonly Vec2[]): number;
  /** Puts the blade down, or draws it on, so that it cuts as it goes. Call it as often as the pointer moves. */
  swipeTo(point: Vec2): number;
  /** Ends the swipe, if there is one. */
  lift(): void;
  /** Presses a button. False, and it sends nothing, unless this player has that button and a round is in play. */
  press(key: string): boolean;
  /** A message for the mode's own rules. False unless connected, and for over 256 bytes. */
  sendModeInput(data: Uint8Array): boolean;
  /** Asks for `Fragment.parts`. It holds across rejoins. */
  showParts(on: boolean): void;

  // These five ask something of the room. Each is false unless connected, or if its text is over 256 characters.
  // What the room does shows in `roster` and `round`, and what it refuses goes to `onDenial`.

  /** The player keeps their seat and their points. */
  rename(name: string): boolean;
  /** For `roster.host`, as are the next three: starts a round from the waiting room, or a rematch from the results. */
  startRound(): boolean;
  /** Ends the round early, and leads back to the waiting room. */
  stopRound(): boolean;
  chooseArena(arena: string): boolean;
  kick(player: number): boolean;

  /** Gives the seat up. It ends when the server confirms, or after two seconds. */
  leave(): void;
  /** Ends at once. The seat waits for a minute. */
  disconnect(): void;
}

// ---- A replay: await loadReplay(endpoint, match), or openReplay(endpoint, bytes)

export interface ReplayOptions {
  /** From `Lobby.replayPass`, for a server that has `--join token`. */
  readonly pass?: string;
  /**
   * Opens it as soon as it has arrived, and decodes a little more in each `advance`. If that meets damage, `damaged`
   * and `duration` change then.
   */
  readonly early?: boolean;
}

/** Starts paused, at 0. */
export interface Replay extends View {
  readonly duration: number;
  readonly position: number;
  /** It pauses by itself at the end. */
  readonly playing: boolean;
  /** 1 is as it happened. Held to between 1/16 and 16. */
  speed: number;
  /** From the start again, if it is at the end. */
  play(): void;
  pause(): void;
  /** Effects that are skipped do not fall due. */
  seek(position: number): void;
  /** Whether the recording failed a check, or broke off. What comes before the damage still plays. */
  readonly damaged: boolean;
  /** With `early`: the picture and the position wait, since the decoding has not come this far. */
  readonly buffering: boolean;
}

// ---- The lobby's routes: new Lobby(endpoint). Keys are those of the server's JSON.

export interface ArenaListing {
  readonly name: string;
  readonly mode: string;
  /** For players to read. Either may be empty. */
  readonly title: string;
  readonly description: string;
  readonly seconds: number;
  readonly players: { readonly min: number; readonly max: number };
  /** Hashes, for `Lobby.spriteUrl`. */
  readonly sprites: readonly string[];
}

export interface ArenaCatalogue {
  /** Those that are listed. A room may be in another, such as a later level. */
  readonly arenas: readonly ArenaListing[];
  /** Whether the server reloads arenas when their files are saved. */
  readonly watch: boolean;
  /** What keeps a saved file from loading, each as "FILE:LINE: cause". Empty unless `watch`. */
  readonly faults: readonly string[];
}

export interface RoomListing {
  readonly room: string;
  readonly arena: string;
  readonly mode: string;
  readonly phase: Phase;
  readonly round: number;
  readonly players: number;
  readonly seats_taken: number;
  readonly capacity: number;
  readonly spectators: number;
}

export interface PrivateRoom extends RoomListing {
  /** Join with this as `room`. */
  readonly invite: string;
}

/** docs/openapi.json has the rest of its keys. */
export interface MatchResult {
  readonly match: string;
  readonly room: string;
  readonly arena: string;
  readonly mode: string;
  readonly round: number;
  /** In seconds since 1970. */
  readonly started_at: number;
  readonly ended_at: number;
  /** Of play, at 60 a second. */
  readonly ticks: number;
  readonly cuts: number;
  readonly ending: "finished" | "abandoned" | "closed" | "error";
  /** The mode's word for how it ended, if it gave one. */
  readonly outcome?: string;
  readonly team_scores: readonly TeamScore[];
  readonly ranking: readonly Participant[];
}

export interface History {
  /** Of the last public matches, newest first. */
  readonly results: readonly MatchResult[];
  /** Those of them, and of the matches that were asked about, whose replays the server still has. */
  readonly replays: readonly string[];
}
