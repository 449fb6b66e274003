// The mode's texts that are written on the field. They are elements, so that they stay sharp and can be read aloud.
import type { Prompt } from "kerf-client";

import type { Camera } from "./camera.js";
import { element, setText } from "./dom.js";
import { KeyedList } from "./keyed_list.js";
import { lineElement } from "./prompts.js";

const MIN_SIZE = 12; // Pixels.
const MAX_SIZE = 24;

const layer = element("labels");

export class FieldLabels {
  private readonly list = new KeyedList(layer, () => lineElement());
  private prompts: readonly Prompt[] = [];
  private camera: Camera | null = null;

  constructor(signal: AbortSignal) {
    signal.addEventListener("abort", () => layer.replaceChildren());
  }

  update(prompts: readonly Prompt[], camera: Camera): void {
    if (prompts === this.prompts && camera === this.camera) return;
    [this.prompts, this.camera] = [prompts, camera];
    layer.style.fontSize = `${Math.min(Math.max(camera.unit * camera.scale * 0.45, MIN_SIZE), MAX_SIZE)}px`;
    const labels = prompts.flatMap((prompt) =>
      prompt.kind === "text" && prompt.at && prompt.text !== "" ? { ...prompt, at: prompt.at } : [],
    );
    this.list.show(labels, (label, { text, at }) => {
      setText(label, text);
      // A percentage here is of the label's own size: it is centred on its point, but kept within the picture.
      const within = (centre: number, limit: number): string => `clamp(0px, ${centre}px - 50%, ${limit}px - 100%)`;
      const { x, y } = camera.toPicture(at);
      label.style.translate = `${within(x, camera.width)} ${within(y, camera.height)}`;
    });
  }
}
