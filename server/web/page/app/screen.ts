// What each screen gets from the page.

/** Data that one screen passes to the next. */
export interface Arrival {
  /** To show once the room has been entered. */
  readonly remark?: string;
  /** The player has just opened a private room, and will want its link. */
  readonly inviting?: boolean;
}

export interface Screen {
  /** Aborts when the screen is left. Every listener, timer and loop of the screen must end with it. */
  readonly signal: AbortSignal;
  readonly arrival: Arrival;
  /** Leaves the screen, and enters it anew. */
  restart(arrival?: Arrival): void;
  go(link: string, arrival?: Arrival): void;
}
