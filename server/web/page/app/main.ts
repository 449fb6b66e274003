// Shows the screen that the URL's fragment names.
import { showLobby } from "./lobby_screen.js";
import { PlayScreen } from "./play_screen.js";
import { showReplay } from "./replay_screen.js";
import { routeOf } from "./routes.js";
import type { Arrival, Screen } from "./screen.js";

let current: AbortController | undefined;

function enter(arrival: Arrival = {}): void {
  current?.abort();
  current = new AbortController();
  const screen: Screen = { signal: current.signal, arrival, restart: enter, go };
  const route = routeOf(location.hash);
  if (!route) showLobby(screen);
  else if (route.kind === "replay") void showReplay(route.target, screen);
  else new PlayScreen(route, screen);
}

function go(link: string, arrival?: Arrival): void {
  history.pushState(null, "", link);
  enter(arrival);
}

window.addEventListener("hashchange", () => enter());
enter();
