export { connect } from "./game.js";
export { ropeCurve } from "./joints.js";
export { Lobby, RequestError } from "./lobby.js";
export { meshOf } from "./mesh.js";
export { type BrowserGlobals, browserPlatform } from "./platform.js";
export { loadReplay, openReplay } from "./replay.js";
export type * from "./types.js";
