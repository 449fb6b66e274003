// The sandbox's vote to put the arena's shapes back. The server says how many have voted, but not who.
import type { Game } from "kerf-client";

import { byId, say, setPressed } from "./dom.js";

const button = byId("vote", HTMLButtonElement);

export class ResetVote {
  private voted = false;
  private votes = 0;
  private match = "";

  constructor(
    private readonly game: Game,
    signal: AbortSignal,
  ) {
    this.setVoted(false);
    say(button, "");
    const toggle = (): void => {
      if (game.sendModeInput(Uint8Array.of(this.voted ? 0 : 1))) this.setVoted(!this.voted);
    };
    button.addEventListener("click", toggle, { signal });
  }

  /** `swept` is whether the mode has just removed fragments. A lone player's vote passes before it is counted. */
  update(swept: boolean): void {
    const { game } = this;
    if (game.scenery?.mode !== "sandbox" || game.role !== "player") return;
    const [votes = 0, needed = 0] = game.modeState;
    if (swept || game.match !== this.match || (votes === 0 && this.votes > 0)) this.setVoted(false);
    this.votes = votes;
    this.match = game.match;
    if (button.disabled === game.canCut) button.disabled = !game.canCut;
    say(button, needed > 1 ? `Vote to reset ${votes}/${needed}` : "Reset");
  }

  private setVoted(voted: boolean): void {
    this.voted = voted;
    setPressed(button, voted);
  }
}
