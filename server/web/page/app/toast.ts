// A remark that shows over the arena for a moment.
import { element, say } from "./dom.js";

const toast = element("toast");
let timer: number | undefined;

/** "" takes the last one away. */
export function showToast(text: string): void {
  say(toast, text);
  clearTimeout(timer);
  timer = window.setTimeout(() => say(toast, ""), 1500 + 50 * text.length);
}
