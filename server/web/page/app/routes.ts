// Where the player is, as the URL's fragment. A fragment reaches no server, so invite codes stay out of logs.

const KINDS = ["play", "join", "watch", "replay"] as const;

/** `play` names an arena, `join` and `watch` a room's id or invite code, and `replay` a match. */
export interface Route {
  readonly kind: (typeof KINDS)[number];
  readonly target: string;
}

/** Null for the lobby. */
export function routeOf(fragment: string): Route | null {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  for (const kind of KINDS) {
    const target = parameters.get(kind)?.trim();
    if (target) return { kind, target };
  }
  return null;
}

export function linkTo(kind: Route["kind"], target: string): string {
  return `#${kind}=${encodeURIComponent(target)}`;
}
