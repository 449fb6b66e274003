import { MAX_EXTRAPOLATION } from "./pose_track.js";
import { clamp, momentAfter, TICK_MS } from "./units.js";

const MIN_DELAY = 40; // Just over one snapshot period.
const MAX_DELAY = 200; // Half of what a stroke may rewind.
const MARGIN = 4;
const WINDOW = 2000; // It must include a fast packet under jitter, yet follow a route change.
const JUMP = 300;

/**
 * The interpolation clock. It picks the server's moment to draw: just far enough behind the newest packet
 * that the next snapshot has usually arrived. It runs up to a tenth fast or slow to get there, and never backwards.
 */
export class PlaybackClock {
  delay = MIN_DELAY;
  // The earliest time at which tick 0 would have arrived, over this window and over the previous one.
  private earliest = Infinity;
  private earliestBefore = Infinity;
  private windowStart = -Infinity;
  private newestTick = 0;
  private advancedAt: number | null = null;
  private position = 0;

  /** Notes the arrival of a packet that the server sent at `tick`. */
  observe(tick: number, now: number): void {
    if (now - this.windowStart >= WINDOW) {
      [this.earliestBefore, this.earliest, this.windowStart] = [this.earliest, Infinity, now];
    }
    this.earliest = Math.min(this.earliest, now - tick * TICK_MS);
    this.newestTick = Math.max(this.newestTick, tick);
  }

  /** Notes the arrival of the first snapshot after the one of `previous`, and adapts the delay to that wait. */
  observeWait(previous: number, now: number): void {
    const needed = clamp(this.sinceStart(now) - previous * TICK_MS + MARGIN, MIN_DELAY, MAX_DELAY);
    // The delay rises fast and falls slowly, so it settles near the longest waits but recovers from one stall.
    this.delay += (needed - this.delay) / (needed > this.delay ? 3 : 96);
  }

  advance(now: number): number {
    if (this.earliest === Infinity) return 0;
    const target = this.sinceStart(now) - this.delay;
    const passed = now - (this.advancedAt ?? now);
    const error = target - (this.position + passed);
    if (this.advancedAt === null || error > JUMP) this.position = target;
    else if (error > -JUMP) this.position += passed + clamp(error, -passed / 10, passed / 10);
    this.position = Math.min(this.position, (this.newestTick + MAX_EXTRAPOLATION) * TICK_MS);
    this.advancedAt = now;
    return momentAfter(this.position);
  }

  /** The moment whose packets would arrive now with the lowest delay seen. */
  newest(now: number): number {
    return momentAfter(this.sinceStart(now));
  }

  private sinceStart(now: number): number {
    return now - Math.min(this.earliest, this.earliestBefore);
  }
}
