// A remark that shows over the arena for a moment.
import { element, make, setShown } from "./dom.js";

const toast = element("toast");
let timer: number | undefined;

/** With no words, it takes the last one away. */
export function showToast(text: string, heading = ""): void {
  toast.replaceChildren(...(heading ? [make("strong", "", heading)] : []), text);
  setShown(toast, heading + text !== "");
  clearTimeout(timer);
  timer = window.setTimeout(() => setShown(toast, false), 1500 + 50 * (heading + text).length);
}
