export { Lobby, RequestError } from "./lobby.js";
export { type BrowserGlobals, browserPlatform } from "./platform.js";
export type * from "./types.js";
