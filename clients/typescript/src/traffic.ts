const SPAN = 1000;

/** Counts bytes, and gives their rate over the last one to two seconds. */
export class Traffic {
  private bytes = 0;
  private older: { readonly at: number; readonly bytes: number };
  private newer: { readonly at: number; readonly bytes: number };

  constructor(now: number) {
    this.older = this.newer = { at: now, bytes: 0 };
  }

  count(bytes: number, now: number): void {
    if (now - this.newer.at >= SPAN) [this.older, this.newer] = [this.newer, { at: now, bytes: this.bytes }];
    this.bytes += bytes;
  }

  kbps(now: number): number {
    this.count(0, now);
    return ((this.bytes - this.older.bytes) * 8) / Math.max(now - this.older.at, SPAN);
  }
}
