// The player's name: invented at first, so that nobody has to fill in a form to play.
import { rememberedName } from "./memory.js";

const MAX_LENGTH = 32; // In code points, as the server counts.
const FORBIDDEN = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufeff]/u;

const MANNERS = ["Swift", "Keen", "Zesty", "Bold", "Sly", "Ripe", "Tart", "Deft", "Wild", "Lucky", "Crisp", "Calm"];
const FRUIT = ["Kiwi", "Mango", "Plum", "Fig", "Lime", "Melon", "Peach", "Pear", "Guava", "Yuzu", "Date", "Lemon"];

export function inventName(): string {
  return [MANNERS, FRUIT].map((words) => words[Math.floor(Math.random() * words.length)]).join(" ");
}

/** Why the server would refuse it, or "". */
function faultOf(name: string): string {
  if (name === "") return "Choose a name.";
  if (FORBIDDEN.test(name)) return "A name cannot have control characters in it.";
  return Array.from(name).length > MAX_LENGTH ? `A name can have ${MAX_LENGTH} characters at most.` : "";
}

export function playerName(): string {
  if (faultOf(rememberedName.value)) rememberedName.value = inventName();
  return rememberedName.value;
}

/** Keeps the field's form from being sent with a name that would be refused. True if the name is good. */
export function checkName(field: HTMLInputElement): boolean {
  field.setCustomValidity(faultOf(field.value.trim()));
  return field.validity.valid;
}

export function takeName(field: HTMLInputElement): void {
  if (checkName(field)) rememberedName.value = field.value.trim();
}
