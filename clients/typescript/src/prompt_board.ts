// What stands of all that the mode has said in this match.
import type { PromptChanges, PromptId } from "./messages.js";
import type { Prompt, Team } from "./types.js";
import { MAX_PROMPTS } from "./units.js";

function sameSlot(a: PromptId, b: PromptId): boolean {
  return a.kind === b.kind && a.key === b.key;
}

function same(a: PromptId, b: PromptId): boolean {
  return a.player === b.player && sameSlot(a, b);
}

/** It never changes, so the copies of a mirror share it. A list that a change leaves alone stays the same object. */
export class PromptBoard {
  static readonly EMPTY = new PromptBoard([], [], [], []);

  private constructor(
    private readonly all: readonly Prompt[],
    /** The viewer's own prompts, and everyone's that those do not hide. Oldest first. */
    readonly seen: readonly Prompt[],
    readonly teams: readonly Team[],
    readonly barred: readonly number[],
  ) {}

  /** Whether it has more than a server may send: the limit for everyone, and as many again for one player. */
  get overfull(): boolean {
    return this.all.length > 2 * MAX_PROMPTS;
  }

  /** `viewer` is the player whose connection this is, or 0. */
  after({ cleared, set, teams, barred }: PromptChanges, viewer: number): PromptBoard {
    const all = this.all.filter((prompt) => !cleared.some((each) => same(each, prompt)));
    for (const prompt of set) {
      const index = all.findIndex((each) => same(each, prompt));
      all[index < 0 ? all.length : index] = prompt;
    }
    const own = all.filter(({ player }) => player === viewer);
    const shows = (prompt: Prompt) =>
      prompt.player === viewer || (prompt.player === 0 && !own.some((each) => sameSlot(each, prompt)));
    const byId = new Map([...this.teams, ...teams].map((each) => [each.team, each]));
    return new PromptBoard(
      all,
      cleared.length + set.length === 0 ? this.seen : all.filter(shows),
      teams.length === 0 ? this.teams : Array.from(byId.values()).sort((a, b) => a.team - b.team),
      barred ?? this.barred,
    );
  }
}
