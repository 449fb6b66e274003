// The first screen: a name, an arena, the public rooms and the finished matches.
import { type ArenaListing, type MatchResult, type Phase, RequestError, type RoomListing } from "kerf-client";

import { arenaCard } from "./arena_card.js";
import { ArenaWatch } from "./arena_watch.js";
import { byId, type Content, element, make, say, setShown, showUntil } from "./dom.js";
import { rememberedArena } from "./memory.js";
import { inventName, playerName, takeName } from "./names.js";
import { verdict } from "./results.js";
import { linkTo } from "./routes.js";
import type { Screen } from "./screen.js";
import { lobby } from "./server.js";
import { capitalised, counted, failureText, titleOf } from "./words.js";

const REFRESH_PERIOD = 3000;
const MAX_ROWS = 30;
const DEFAULT_ARENA = "frenzy";
const PHASES: Readonly<Record<Phase, string>> = {
  lobby: "waiting",
  countdown: "starting",
  play: "in play",
  results: "between rounds",
  unknown: "open",
};

const form = byId("start", HTMLFormElement);
const name = byId("name", HTMLInputElement);
const arenas = element("arenas");
/** What the cards were made from. */
let offered: readonly ArenaListing[] = [];

export function showLobby(screen: Screen): void {
  const { signal } = screen;
  const setName = (text: string): void => {
    name.value = text;
    takeName(name);
  };
  showUntil(signal, element("lobby"));
  say(element("start-trouble"), "");
  showArenas([]);
  setName(playerName());
  name.addEventListener("input", () => takeName(name), { signal });
  element("new-name").addEventListener("click", () => setName(inventName()), { signal });
  form.addEventListener("submit", (event) => void start(event, screen), { signal });
  void keepFresh(signal);
}

async function start(event: SubmitEvent, screen: Screen): Promise<void> {
  event.preventDefault();
  const arena = chosenCard()?.value ?? DEFAULT_ARENA;
  rememberedArena.value = arena;
  if (event.submitter !== element("open-private")) {
    screen.go(linkTo("play", arena));
    return;
  }
  try {
    const { invite } = await lobby.openPrivateRoom(arena);
    if (!screen.signal.aborted) screen.go(linkTo("join", invite), { inviting: true });
  } catch (error) {
    say(element("start-trouble"), failureText(error));
  }
}

async function keepFresh(signal: AbortSignal): Promise<void> {
  const watch = new ArenaWatch(signal, (catalogue) => showArenas(catalogue.arenas));
  while (!signal.aborted) {
    try {
      if (!document.hidden) await refresh(watch);
      say(element("lobby-trouble"), "");
    } catch (error) {
      const closed = error instanceof RequestError && error.code === "token_required";
      say(element("lobby-trouble"), failureText(error) + (closed ? "" : " Trying again…"));
      setShown(element("lobby-body"), !closed);
      if (closed) return;
    }
    await new Promise((resolve) => setTimeout(resolve, REFRESH_PERIOD));
  }
}

async function refresh(watch: ArenaWatch): Promise<void> {
  const [rooms] = await Promise.all([lobby.rooms(), watch.refresh()]);
  const fullestFirst = rooms.sort((a, b) => b.players - a.players);
  fillList(element("rooms"), fullestFirst.slice(0, MAX_ROWS).map(roomRow), "None is open. Play now opens one.");
  const matches = await lobby.results();
  fillList(element("matches"), matches.slice(0, MAX_ROWS).map(matchRow), "None yet. Each finished round has a replay.");
}

/** It keeps the player's choice, and the keyboard focus. */
function showArenas(listed: readonly ArenaListing[]): void {
  if (JSON.stringify(listed) === JSON.stringify(offered)) return;
  offered = listed;
  const wanted = chosenCard()?.value ?? rememberedArena.value;
  const focused = arenas.contains(document.activeElement);
  const sorted = [...listed].sort((a, b) => Number(b.name === DEFAULT_ARENA) - Number(a.name === DEFAULT_ARENA));
  const chosen = sorted.find((arena) => arena.name === wanted) ?? sorted[0];
  arenas.replaceChildren(...sorted.map((arena) => arenaCard(arena, arena === chosen)));
  if (focused) chosenCard()?.focus({ preventScroll: true });
}

function chosenCard(): HTMLInputElement | null {
  return arenas.querySelector(":checked");
}

/** It keeps the keyboard focus where it was. */
function fillList(list: HTMLElement, rows: HTMLElement[], whenEmpty: string): void {
  const next = rows.length > 0 ? rows : [make("li", "empty", whenEmpty)];
  if (next.length === list.children.length && next.every((row, index) => row.isEqualNode(list.children.item(index))))
    return;
  const links = (): HTMLAnchorElement[] => Array.from(list.querySelectorAll("a"));
  const focused = links().find((link) => link === document.activeElement)?.href;
  list.replaceChildren(...next);
  links()
    .find(({ href }) => href === focused)
    ?.focus({ preventScroll: true });
}

function row(arena: string, details: Content[], ...actions: [text: string, link: string][]): HTMLElement {
  const links = actions.map(([text, href]) => Object.assign(make("a", "button", text), { href }));
  const title = titleOf(arena, offered.find((each) => each.name === arena)?.title);
  return make("li", "", make("div", "", make("strong", "", title), make("small", "", ...details)), ...links);
}

function roomRow({ room, arena, phase, seats_taken: taken, capacity, spectators }: RoomListing): HTMLElement {
  const details = [
    `${taken} of ${capacity} seats · ${PHASES[phase]}`,
    spectators > 0 ? ` · ${spectators} watching` : "",
  ];
  const watch: [string, string] = ["Watch", linkTo("watch", room)];
  return taken < capacity ? row(arena, details, watch, ["Join", linkTo("join", room)]) : row(arena, details, watch);
}

function matchRow({ match, arena, ranking, outcome }: MatchResult): HTMLElement {
  const won = verdict(ranking, (player) => ranking.find((each) => each.player === player)?.name ?? "");
  const ending = won ?? (outcome ? [capitalised(outcome)] : null);
  const details = [...(ending ? [...ending, " · "] : []), counted(ranking.length, "player")];
  return row(arena, details, ["Replay", linkTo("replay", match)]);
}
