// Turns strokes and swipes into messages at a pace that the server takes, and their results into one each.
import type { Sight, Stroke, StrokeResult } from "./messages.js";
import { thin } from "./thin.js";
import type { GestureResult } from "./types.js";
import { GRID_PER_METRE, MAX_STROKE_POINTS, type Point } from "./units.js";

/** Messages that wait for a result. A swipe makes 300 before a silent connection is given up. */
const MAX_IN_FLIGHT = 1024;
const STRETCH_PERIOD = 17; // The server takes 60 a second.
const REST_PERIOD = 100; // A blade at rest still cuts what flies through it.
// The server ends a swipe at 5 s, and at 64 m unless the arena says otherwise. A longer one goes as several runs.
const LONGEST_RUN = 4000;
const LONGEST_RUN_STEPS = 40 * GRID_PER_METRE;

interface Gesture {
  result: GestureResult;
  owed: number;
}

interface Swipe {
  readonly gesture: Gesture;
  /** Where the last stretch ended, and what has been drawn since. */
  tip: Point;
  drawn: Point[];
  sight: Sight;
  sentAt: number;
  run: { readonly id: number; readonly began: number; length: number } | null;
}

function lengthOf(line: readonly Point[]): number {
  return line.reduce((sum, to, i) => {
    const from = line[i - 1] ?? to;
    return sum + Math.hypot(to.x - from.x, to.y - from.y);
  }, 0);
}

export class Gestures {
  private readonly inFlight = new Map<number, Gesture>();
  private ready: Stroke[] = [];
  private swipe: Swipe | null = null;
  private lastGesture = 0;
  private lastMessage = 0;

  get swiping(): boolean {
    return this.swipe !== null;
  }

  /** When `poll` next has a message. */
  get wakeAt(): number {
    if (this.ready.length > 0) return -Infinity;
    if (!this.swipe || this.full()) return Infinity;
    return this.swipe.sentAt + (this.swipe.drawn.length > 0 ? STRETCH_PERIOD : REST_PERIOD);
  }

  /** 0 when too many are in flight. Lifts the blade, if a swipe has it down. */
  stroke(points: readonly Point[], sight: Sight): number {
    if (this.full()) return 0;
    this.lift();
    const gesture = this.begin();
    this.ready.push(this.message(gesture, points, sight));
    return gesture.result.id;
  }

  swipeTo(point: Point, sight: Sight, now: number): number {
    if (!this.swipe && this.full()) return 0;
    const swipe = (this.swipe ??= {
      gesture: this.begin(),
      tip: point,
      drawn: [],
      sight,
      sentAt: now,
      run: null,
    });
    const last = swipe.drawn[swipe.drawn.length - 1] ?? swipe.tip;
    if (point.x !== last.x || point.y !== last.y) swipe.drawn.push(point);
    if (swipe.drawn.length > 8 * MAX_STROKE_POINTS) swipe.drawn = thin(swipe.drawn, MAX_STROKE_POINTS);
    swipe.sight = sight;
    return swipe.gesture.result.id;
  }

  /** The last stretch does not wait its turn: the server allows for a burst. */
  lift(): void {
    if (!this.swipe) return;
    const last = this.stretch(this.swipe);
    this.ready.push({ ...last, swipe: this.swipe.run?.id ?? last.id, lifts: true });
    this.swipe = null;
  }

  /** The next message that is due. Call until there is none. */
  poll(sight: Sight, now: number): Stroke | undefined {
    const swipe = this.swipe;
    if (!swipe || this.ready.length > 0 || now < this.wakeAt) return this.ready.shift();
    if (swipe.drawn.length === 0) swipe.sight = sight;
    const stretch = this.stretch(swipe);
    const run = swipe.run ?? { id: stretch.id, began: now, length: 0 };
    run.length += lengthOf(stretch.points);
    const lifts = now - run.began >= LONGEST_RUN || run.length >= LONGEST_RUN_STEPS;
    swipe.run = lifts ? null : run;
    swipe.sentAt = now;
    return { ...stretch, swipe: run.id, lifts };
  }

  /** Gives its gesture's result, if this was the last part of it. */
  settle({ id, outcome, cuts, points }: StrokeResult): GestureResult | null {
    const gesture = this.inFlight.get(id);
    if (!gesture) return null;
    this.inFlight.delete(id);
    const sum = gesture.result;
    gesture.result = {
      ...sum,
      outcome: outcome === "cut" || sum.outcome === "missed" ? outcome : sum.outcome,
      cuts: sum.cuts + cuts,
      points: sum.points + points,
    };
    return --gesture.owed === 0 && gesture !== this.swipe?.gesture ? gesture.result : null;
  }

  /** The connection is over: all that is open is lost, and is never sent again. */
  loseAll(): GestureResult[] {
    const open = new Set(this.inFlight.values());
    if (this.swipe) open.add(this.swipe.gesture);
    this.inFlight.clear();
    this.ready = [];
    this.swipe = null;
    return [...open].map(({ result }) => ({ ...result, lost: true }));
  }

  private full(): boolean {
    return this.inFlight.size >= MAX_IN_FLIGHT;
  }

  private begin(): Gesture {
    return {
      result: { id: ++this.lastGesture, outcome: "missed", cuts: 0, points: 0, lost: false },
      owed: 0,
    };
  }

  private message(gesture: Gesture, points: readonly Point[], sight: Sight): Stroke {
    ++gesture.owed;
    this.inFlight.set(++this.lastMessage, gesture);
    return {
      kind: "stroke",
      id: this.lastMessage,
      sight,
      points: thin(points, MAX_STROKE_POINTS),
      swipe: 0,
      lifts: false,
    };
  }

  private stretch(swipe: Swipe): Stroke {
    const { tip, drawn } = swipe;
    swipe.tip = drawn[drawn.length - 1] ?? tip;
    swipe.drawn = [];
    return this.message(swipe.gesture, drawn.length > 0 ? [tip, ...drawn] : [tip, tip], swipe.sight);
  }
}
