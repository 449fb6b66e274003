// The server is wherever the page came from, under any path prefix.
import { browserPlatform, type Endpoint, Lobby } from "kerf-client";

export const endpoint: Endpoint = { server: new URL(".", location.href).href, platform: browserPlatform() };
export const lobby = new Lobby(endpoint);
