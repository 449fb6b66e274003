// The debug overlay: the physics' convex parts over the picture, and the connection's figures beside it.
import type { Game } from "kerf-client";

import { element, onKey, setPressed, setShown, setText } from "./dom.js";
import type { Stage } from "./stage.js";

const PERIOD = 500;

const panel = element("debug");
const button = element("show-debug");

export class DebugOverlay {
  private frames = 0;
  private elapsed = 0;

  constructor(
    private readonly game: Game,
    private readonly stage: Stage,
    signal: AbortSignal,
  ) {
    const toggle = (): void => this.show(!stage.showParts);
    button.addEventListener("click", toggle, { signal });
    onKey(signal, "d", toggle);
    signal.addEventListener("abort", () => this.show(false));
  }

  update(elapsed: number): void {
    if (!this.stage.showParts) return;
    this.frames += 1;
    this.elapsed += elapsed;
    if (this.elapsed < PERIOD) return;
    const { stats } = this.game;
    const { fragments } = this.stage;
    const lines = Object.entries({
      frames: `${Math.round((1000 * this.frames) / this.elapsed)} /s`,
      "round trip": `${Math.round(stats.roundTrip)} ms`,
      "drawn late": `${Math.round(stats.delay)} ms`,
      down: `${stats.downKbps.toFixed(1)} kbit/s`,
      up: `${stats.upKbps.toFixed(1)} kbit/s`,
      bodies: `${fragments.length}, ${fragments.filter(({ asleep }) => asleep).length} asleep (blue)`,
      parts: String(fragments.reduce((sum, { parts }) => sum + parts.length, 0)),
      digests: `${stats.digestsChecked}, ${stats.desyncs} wrong`,
      rejoins: String(stats.rejoins),
    });
    setText(panel, lines.map(([name, value]) => name.padEnd(12) + value).join("\n"));
    this.frames = this.elapsed = 0;
  }

  private show(on: boolean): void {
    this.stage.showParts = on;
    this.game.showParts(on);
    setText(panel, "Measuring…");
    setShown(panel, on);
    setPressed(button, on);
  }
}
