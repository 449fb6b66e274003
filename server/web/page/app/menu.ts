// The menu over a live room.
import { byId, element, onKey, setShown, setText } from "./dom.js";
import { checkName, playerName, takeName } from "./names.js";
import { linkTo } from "./routes.js";

const dialog = byId("menu", HTMLDialogElement);
const link = byId("link", HTMLInputElement);
const copy = element("copy");
const name = byId("next-name", HTMLInputElement);
const otherRole = byId("other-role", HTMLAnchorElement);
const fullScreen = element("full-screen");

export interface MenuOptions {
  /** The room's id, or its invite code if it has one; "" until that is known. */
  readonly room: () => string;
  readonly watching: boolean;
  readonly onRename: () => void;
}

/** Gives the function that opens it. */
export function setUpMenu({ room, watching, onRename }: MenuOptions, signal: AbortSignal): () => void {
  const open = (): void => {
    link.value = room() ? new URL(linkTo("join", room()), location.href).href : location.href;
    name.value = playerName();
    checkName(name);
    setText(copy, "Copy");
    setText(otherRole, watching ? "Join in" : "Just watch");
    otherRole.href = linkTo(watching ? "join" : "watch", room());
    setShown(otherRole, room() !== "");
    setShown(fullScreen, document.fullscreenEnabled);
    dialog.showModal();
  };
  const rename = (event: Event): void => {
    event.preventDefault();
    const before = playerName();
    takeName(name);
    dialog.close();
    if (playerName() !== before) onRename();
  };

  element("open-menu").addEventListener("click", open, { signal });
  onKey(signal, "Escape", (event) => {
    event.preventDefault(); // Or the same key would close it again.
    open();
  });
  link.addEventListener("focus", () => link.select(), { signal });
  copy.addEventListener("click", () => void copyLink(), { signal });
  name.addEventListener("input", () => checkName(name), { signal });
  element("rename").addEventListener("submit", rename, { signal });
  fullScreen.addEventListener("click", () => void toggleFullScreen(), { signal });
  signal.addEventListener("abort", () => dialog.close());
  return open;
}

async function copyLink(): Promise<void> {
  try {
    await navigator.clipboard.writeText(link.value);
    setText(copy, "Copied");
  } catch {
    // A page on plain HTTP has no clipboard, so the player must do the copying.
    link.focus();
    setText(copy, "Selected");
  }
}

async function toggleFullScreen(): Promise<void> {
  dialog.close();
  try {
    await (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
  } catch {
    setShown(fullScreen, false);
  }
}
