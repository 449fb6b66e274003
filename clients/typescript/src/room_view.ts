// A mirror in the form that an engine draws: what a live game and a replay share.
import type { Lobby } from "./lobby.js";
import { meshOf } from "./mesh.js";
import type { FragmentInfo, Model, Welcome } from "./messages.js";
import type { Mirror, MirrorFragment } from "./mirror.js";
import type {
  Effect,
  Fragment,
  Frame,
  Mesh,
  Ring,
  Roster,
  Round,
  Scenery,
  Score,
  Sprite,
  TeamScore,
  Vec2,
  View,
} from "./types.js";
import { type Shape, TICK_MS, TICKS_PER_SECOND, toMetres } from "./units.js";

// A tab that was hidden should not set off all that it missed.
const MAX_EFFECT_AGE = TICKS_PER_SECOND;

function spriteOf(model: Model | undefined, centre: Vec2, lobby: Lobby): Sprite | null {
  if (!model?.sprite) return null;
  const own = ({ x, y }: Vec2) => ({ x: x - centre.x, y: y - centre.y });
  const [low, high] = [own(model.sprite.extent.low), own(model.sprite.extent.high)];
  const scale = { x: 1 / (high.x - low.x), y: -1 / (high.y - low.y) };
  const offset = { x: -low.x * scale.x, y: -high.y * scale.y };
  return { url: lobby.spriteUrl(model.sprite.hash), extent: { low, high }, scale, offset };
}

/** Gives a fragment as callers see it, and the function that moves it. */
function drawable({ centre, shape, ...facts }: FragmentInfo, sprite: Sprite | null) {
  const own = (rings: Shape): readonly Ring[] =>
    rings.map((ring) => ring.map((point) => toMetres(point, centre)));
  const rings = own(shape);
  let mesh: Mesh | undefined;
  let parts: Shape = [];
  const fragment = {
    ...facts,
    rings,
    sprite,
    parts: own(parts),
    x: 0,
    y: 0,
    angle: 0,
    asleep: false,
    get mesh() {
      return (mesh ??= meshOf(rings, sprite));
    },
  };
  return (source: MirrorFragment, moment: number): Fragment => {
    if (parts !== source.parts) fragment.parts = own((parts = source.parts));
    return Object.assign(fragment, source.track.at(moment));
  };
}

export abstract class RoomView implements View {
  private readonly drawables = new WeakMap<FragmentInfo, ReturnType<typeof drawable>>();
  private shown: { readonly welcome: Welcome; readonly scenery: Scenery } | null = null;

  constructor(protected readonly lobby: Lobby) {}

  abstract advance(): Frame;
  protected abstract get mirror(): Mirror;
  /** The moment that the round's clock goes by. */
  protected abstract get present(): number;

  get scenery(): Scenery | null {
    const welcome = this.mirror.welcome;
    if (welcome && welcome !== this.shown?.welcome) {
      const models = welcome.models.map(({ name, colour, sprite }) => ({
        name,
        colour,
        spriteUrl: sprite && this.lobby.spriteUrl(sprite.hash),
      }));
      this.shown = { welcome, scenery: { ...welcome.scenery, models } };
    }
    return this.shown?.scenery ?? null;
  }

  get round(): Round {
    return this.mirror.round;
  }

  get timeLeft(): number | null {
    const { endsAt } = this.round;
    return endsAt === 0 ? null : Math.max(endsAt - this.present, 0) * TICK_MS;
  }

  get match(): string {
    return this.mirror.reset.match;
  }

  get roster(): Roster {
    return this.mirror.roster;
  }

  get scores(): readonly Score[] {
    return this.mirror.scores;
  }

  get teamScores(): readonly TeamScore[] {
    return this.mirror.teamScores;
  }

  get modeState(): Uint8Array {
    return this.mirror.modeState;
  }

  protected frameAt(wanted: number): Frame {
    const { changes, departed } = this.mirror.advance(wanted);
    const moment = this.mirror.moment;
    const recent = (tick: number) => tick >= moment - MAX_EFFECT_AGE;
    const effects: Effect[] = changes.flatMap(({ tick, effects }) => (recent(tick) ? effects : []));
    for (const source of departed) {
      const { gone } = source;
      if (gone && recent(gone.tick))
        effects.push({ kind: "gone", fragment: this.posed(source, gone.tick), reason: gone.reason });
    }
    const fragments: Fragment[] = [];
    for (const source of this.mirror.fragments.values()) {
      if (source.born <= moment) fragments.push(this.posed(source, moment));
    }
    return { fragments, effects };
  }

  private posed(source: MirrorFragment, moment: number): Fragment {
    const { info } = source;
    let pose = this.drawables.get(info);
    if (!pose) {
      pose = drawable(
        info,
        spriteOf(this.mirror.welcome?.models[info.model], toMetres(info.centre), this.lobby),
      );
      this.drawables.set(info, pose);
    }
    return pose(source, moment);
  }
}
