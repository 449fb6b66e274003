// The loop that runs at the display's rate.

/** `step` gets the milliseconds since the frame before. A hidden tab has no frames. */
export function eachFrame(signal: AbortSignal, step: (elapsed: number) => void): void {
  let last: number | undefined;
  const frame = (now: number): void => {
    if (signal.aborted) return;
    requestAnimationFrame(frame);
    step(now - (last ?? now));
    last = now;
  };
  requestAnimationFrame(frame);
}
