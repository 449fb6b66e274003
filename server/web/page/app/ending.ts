// The dialog for when there is nothing more to show, and why.
import { byId, element, setText } from "./dom.js";

const dialog = byId("ending", HTMLDialogElement);

export function showEnding(title: string, text: string, again: () => void, signal: AbortSignal): void {
  setText(element("ending-title"), title);
  setText(element("ending-text"), text);
  element("again").addEventListener("click", again, { signal });
  // Escape must not close the dialog, since the room behind it has ended.
  dialog.addEventListener("cancel", () => (location.hash = ""), { signal });
  signal.addEventListener("abort", () => dialog.close());
  dialog.showModal();
}
