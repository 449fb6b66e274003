import { MAX_EXTRAPOLATION } from "./pose_track.js";
import { clamp, momentAfter, TICK_MS } from "./units.js";

const MIN_DELAY = 40; // One frame, and a little.
const MAX_DELAY = 200; // Half of what a stroke may rewind.
const MARGIN = 4;
const STRETCH = 2000; // Long enough to hold a quick packet under jitter, short enough to follow a new route.
const JUMP = 300;

/**
 * Says which of the server's moments to draw: far enough behind the newest news that the next pose has
 * usually come, and no further. It runs up to a tenth fast or slow to get there, and never backwards.
 */
export class PlaybackClock {
  delay = MIN_DELAY;
  // When tick 0 would have arrived, at the earliest: over this stretch of time, and over the one before.
  private earliest = Infinity;
  private earliestBefore = Infinity;
  private stretchStart = -Infinity;
  private newestTick = 0;
  private advancedAt: number | null = null;
  private position = 0;

  /** A packet that the server sent at `tick` has come. */
  observe(tick: number, now: number): void {
    if (now - this.stretchStart >= STRETCH) {
      [this.earliestBefore, this.earliest, this.stretchStart] = [this.earliest, Infinity, now];
    }
    this.earliest = Math.min(this.earliest, now - tick * TICK_MS);
    this.newestTick = Math.max(this.newestTick, tick);
  }

  /** Poses have come that follow on from those of `previous`: until now there was nothing later to draw. */
  observeWait(previous: number, now: number): void {
    const needed = clamp(this.sinceStart(now) - previous * TICK_MS + MARGIN, MIN_DELAY, MAX_DELAY);
    // Quick to rise and slow to fall, it settles near the worst waits, yet one stall is soon forgotten.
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

  /** The moment whose packets would arrive now by the quickest way. */
  newest(now: number): number {
    return momentAfter(this.sinceStart(now));
  }

  private sinceStart(now: number): number {
    return now - Math.min(this.earliest, this.earliestBefore);
  }
}
