// Turns the drags of a mouse, a pen or a finger into strokes and swipes.
import type { Game, Vec2 } from "kerf-client";

import { element } from "./dom.js";
import { distance } from "./drawing.js";
import { barredText } from "./prompts.js";
import type { Stage } from "./stage.js";
import { showToast } from "./toast.js";
import { OUTCOMES } from "./words.js";

const MIN_STEP = 3; // Pixels. Less is a hand's tremor.
const MAX_POINTS = 1024; // Of one drag. The library thins them again to what a stroke may have.

const field = element("field");

interface Drag {
  readonly pointer: number;
  /** A swipe cuts as it goes. The other two cut on release. */
  readonly style: "swipe" | "freehand" | "straight";
  /** In the window's pixels. */
  last: Vec2;
  points: Vec2[];
}

export class Cutter {
  /** Whether drags are straight lines. Shift inverts it for one drag. An arena may overrule both. */
  straight = false;
  private drag: Drag | null = null;

  constructor(
    private readonly game: Game,
    private readonly stage: Stage,
    signal: AbortSignal,
  ) {
    const ours = (action: (event: PointerEvent, drag: Drag) => void) => (event: PointerEvent) => {
      if (event.pointerId === this.drag?.pointer) action(event, this.drag);
    };
    field.addEventListener("pointerdown", (event) => this.press(event), { signal });
    field.addEventListener(
      "pointermove",
      ours((event, drag) => this.move(event, drag)),
      { signal },
    );
    field.addEventListener(
      "pointerup",
      ours((event, drag) => this.release(event, drag)),
      { signal },
    );
    field.addEventListener(
      "lostpointercapture",
      ours(() => this.end()),
      { signal },
    );
    field.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
    window.addEventListener("blur", () => this.end(), { signal });
  }

  /** A drag ends, and cuts nothing more, when the mode bars the player. */
  update(): void {
    if (this.drag && barredText(this.game)) this.end();
  }

  private press(event: PointerEvent): void {
    const { game } = this;
    if (this.drag || event.button !== 0 || !game.scenery) return;
    const refusal = game.role === "spectator" ? OUTCOMES.spectator : barredText(game);
    // With no refusal, this takes away whatever remark lies over the field.
    showToast(refusal);
    if (refusal) return;
    field.setPointerCapture(event.pointerId);
    const straight = game.scenery.limits.straight ?? this.straight !== event.shiftKey;
    const style = straight ? "straight" : game.scenery.swipes ? "swipe" : "freehand";
    this.drag = { pointer: event.pointerId, style, last: { x: Infinity, y: Infinity }, points: [] };
    this.reach(event, this.drag);
  }

  private move(event: PointerEvent, drag: Drag): void {
    // A fast hand moves several times between two frames. Only pages on HTTPS or localhost are told of each.
    const moves = (event as Partial<PointerEvent>).getCoalescedEvents?.() ?? [];
    for (const each of [...moves, event]) this.reach(each, drag);
  }

  private reach({ clientX: x, clientY: y }: PointerEvent, drag: Drag): void {
    const point = this.stage.toWorld({ x, y });
    if (!point || distance(drag.last, { x, y }) < MIN_STEP) return;
    drag.last = { x, y };
    if (drag.style === "swipe") {
      this.game.swipeTo(point);
      this.showBlade([point], true);
      return;
    }
    if (drag.style === "straight") drag.points = drag.points.slice(0, 1);
    if (drag.points.length >= MAX_POINTS) drag.points = drag.points.filter((_, index) => index % 2 === 0);
    drag.points.push(point);
    this.showAim(drag.points);
  }

  private release(event: PointerEvent, drag: Drag): void {
    this.reach(event, drag);
    this.end();
    if (drag.style === "swipe" || this.game.status.state !== "connected") return;
    if (!this.game.canCut) showToast(barredText(this.game) || OUTCOMES.not_playing);
    else if (drag.points.length < 2) showToast(OUTCOMES.too_few_points);
    else if (this.game.stroke(drag.points) === 0) showToast(OUTCOMES.out_of_range);
    else this.showBlade(drag.points, false);
  }

  private end(): void {
    this.drag = null;
    this.game.lift();
    this.showBlade([], false);
    this.showAim([]);
  }

  private showBlade(points: readonly Vec2[], continues: boolean): void {
    const { stage } = this;
    stage.blades.extend(stage.wielder(stage.player), points, continues, stage.now);
  }

  private showAim(points: readonly Vec2[]): void {
    this.stage.blades.showAim(this.stage.wielder(this.stage.player).colour, points);
  }
}
