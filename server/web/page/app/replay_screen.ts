// A finished match, with the controls of a video.
import { loadReplay, type Replay } from "kerf-client";

import { byId, element, onKey, say, setText, showUntil } from "./dom.js";
import { showEnding } from "./ending.js";
import { eachFrame } from "./frames.js";
import { Hud } from "./hud.js";
import { PromptPanel } from "./prompts.js";
import type { Screen } from "./screen.js";
import { endpoint } from "./server.js";
import { Stage } from "./stage.js";
import { showToast } from "./toast.js";
import { clockText, sentence } from "./words.js";

const SKIP = 5000;

const pause = element("pause");
const slider = byId("seek", HTMLInputElement);
const position = element("position");
const speed = byId("speed", HTMLSelectElement);

export async function showReplay(match: string, screen: Screen): Promise<void> {
  const { signal } = screen;
  Hud.clear();
  showUntil(signal, element("room"));
  say(element("connection"), "Fetching the replay…");
  const replay = await loadReplay(endpoint, match).catch((error: unknown) => error as Error);
  if (signal.aborted) return;
  say(element("connection"), "");
  if (replay instanceof Error) {
    showEnding("No replay", sentence(replay.message), () => screen.restart(), signal);
    return;
  }
  if (replay.damaged) showToast("This recording breaks off. It plays as far as it goes.");
  run(replay, signal);
}

function run(replay: Replay, signal: AbortSignal): void {
  const stage = new Stage(replay, signal);
  const hud = new Hud(replay, false);
  const prompts = new PromptPanel(replay, null, signal);
  showUntil(signal, element("replay-tools"));
  setUpControls(replay, stage, signal);
  replay.play();

  eachFrame(signal, (elapsed) => {
    // Effects freeze with a pause, but play out at the end.
    const running = replay.playing || replay.position >= replay.duration;
    stage.draw(running ? elapsed * replay.speed : 0);
    hud.update(0);
    prompts.update();
    setText(pause, replay.playing ? "Pause" : "Play");
    const times = [replay.position, replay.duration].map((time) => clockText(Math.floor(time / 1000)));
    setText(position, times.join(" / "));
    slider.valueAsNumber = replay.position;
  });
}

function setUpControls(replay: Replay, stage: Stage, signal: AbortSignal): void {
  const toggle = (): void => (replay.playing ? replay.pause() : replay.play());
  const seek = (to: number): void => {
    replay.seek(Math.min(Math.max(to, 0), replay.duration));
    stage.clearEffects();
  };
  const skip = (by: number) => (event: KeyboardEvent) => {
    if (event.target === speed) return;
    event.preventDefault();
    seek(replay.position + by);
  };

  slider.max = String(Math.ceil(replay.duration));
  speed.value = "1";
  pause.addEventListener("click", toggle, { signal });
  slider.addEventListener("input", () => seek(slider.valueAsNumber), { signal });
  speed.addEventListener("change", () => (replay.speed = Number(speed.value)), { signal });
  onKey(signal, "ArrowLeft", skip(-SKIP));
  onKey(signal, "ArrowRight", skip(SKIP));
  onKey(signal, " ", ({ target }) => {
    if (target !== pause && target !== speed) toggle(); // A focused button handles the key itself.
  });
}
