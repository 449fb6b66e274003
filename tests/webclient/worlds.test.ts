// Ropes, joints, anchors and a designer's art, on a real server.
import assert from "node:assert/strict";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import {
  connect,
  type GameOptions,
  type GestureResult,
  type JointGone,
  loadReplay,
  Lobby,
  meshOf,
  type Vec2,
  type View,
} from "kerf-client";

import { RealServer, until } from "./real_server.js";
import { dataPath } from "./streams.js";

const arena = (seconds: number) => `mode = "sandbox"
seconds = ${seconds}
lobby_seconds = 0
countdown_seconds = 0
results_seconds = 600
cut_push = 0
limits = { straight_strokes = true }
backdrop = "sky.png"
sounds = { chop = "chop.wav" }
shape = [
  { name = "crate", box = [2, 2], picture = "whole.png", cut_picture = "cut.png", crisp = true, cut_sound = "chop" },
  { name = "beam", box = [4, 1] },
  { name = "star", circle = 0.3, sensor = true, gravity_scale = 0 },
]
place = [
  { name = "crate", shape = "crate", at = [0, 4] },
  { shape = "beam", at = [5, 7], anchors = [[-1.5, 0], [1, 0], [2, 0.5]] },
  { shape = "star", at = [-3, 8] },
  { name = "cart", shape = "beam", at = [-5, 5] },
]
rope = [{ name = "cord", from = [0, 8], to = "crate", to_at = [0, 1], colour = "#102030" }]
joint = [{ kind = "slider", a = "cart", axis = [1, 0], limits = [-1, 2] }]
wall = [{ box = [2, 1], at = [5, 2], angle = 90, picture = "sky.png", tile = 1 }]
`;

const line = (x1: number, y1: number, x2: number, y2: number) => [
  { x: x1, y: y1 },
  { x: x2, y: y2 },
];
const rounded = (value: number) => Math.round(value * 10) / 10 + 0;
const roughly = (points: readonly Vec2[]) => points.map(({ x, y }) => [rounded(x), rounded(y)]);
const cordIn = (view: View) => view.advance().joints.find(({ name }) => name === "cord");

await test("worlds on a real server", async (suite) => {
  const server = new RealServer();
  const file = (name: string) => join(server.folder, "arenas", name);
  writeFileSync(file("crane.toml"), arena(600));
  writeFileSync(file("short.toml"), arena(7));
  for (const [name, fruit] of Object.entries({ whole: "orange", cut: "banana", sky: "watermelon" })) {
    // The bytes after its end give each a hash that no built-in arena has.
    copyFileSync(dataPath("../../server/arenas/builtin", `${fruit}.png`), file(`${name}.png`));
    writeFileSync(file(`${name}.png`), name, { flag: "a" });
  }
  writeFileSync(file("chop.wav"), "RIFF....WAVE");
  await server.start();
  const lobby = new Lobby(server);

  async function enter(context: TestContext, options: Partial<GameOptions>) {
    const results: GestureResult[] = [];
    const { platform } = server;
    const onResult = (result: GestureResult) => results.push(result);
    const game = connect({ server: server.server, platform, name: "Ada", onResult, ...options });
    context.after(() => game.disconnect());
    await until("a round in play", () => game.round.phase === "play" && game.advance().fragments.length > 0);
    return { game, results };
  }
  const ownRoom = async () => (await lobby.openPrivateRoom("crane")).invite;

  await suite.test("a rope follows the piece that holds it, and is reported when it is cut", async (context) => {
    const room = await ownRoom();
    const { game, results } = await enter(context, { room });
    const [cord, slider] = game.advance().joints;
    assert.ok(cord && slider);
    assert.deepEqual(
      [cord.kind, cord.colour, cord.length, cord.line.length, cord.a.fragment, roughly([cord.a.at, cord.b.at])],
      ["rope", 0x102030, 3, 17, 0, roughly(line(0, 8, 0, 5))],
    );
    assert.deepEqual([slider.kind, roughly(slider.line)], ["slider", roughly(line(-6, 5, -3, 5))]);

    game.stroke(line(-2, 4.5, 2, 4.5));
    const moved = await until("the rope to change pieces", () => {
      const { fragments, joints } = game.advance();
      const end = joints[0]?.b;
      const holder = fragments.find(({ id }) => id === end?.fragment);
      assert.ok(end && holder, "in every frame, the rope hangs from a fragment that shows");
      return holder.parent === cord.b.fragment ? end : null;
    });
    assert.deepEqual(roughly([moved.at]), [[0, 5]]);
    const latecomer = (await enter(context, { room, role: "spectator", encoding: "plain" })).game;
    assert.equal(cordIn(latecomer)?.b.fragment, moved.fragment);

    game.stroke(line(-1, 6.5, 1, 6.5));
    const gone: JointGone[] = [];
    await until("the rope to go", () => gone.push(...game.advance().jointsGone) && results[1]);
    assert.deepEqual(
      gone.map(({ joint, reason, player, at }) => [joint.name, joint.line.length, reason, player, roughly([at])]),
      [["cord", 17, "cut", game.player, [[0, 6.5]]]],
    );
    assert.deepEqual([cordIn(game), results[1]?.outcome, game.stats.desyncs], [undefined, "cut", 0]);
  });

  await suite.test("each piece has the anchors that lie on it, also for a latecomer", async (context) => {
    const room = await ownRoom();
    const { game } = await enter(context, { room });
    const anchorsIn = (view: View) =>
      view
        .advance()
        .fragments.filter(({ anchors }) => anchors.length > 0)
        .map(({ anchors, x, y }) => roughly(anchors.map((own) => ({ x: x + own.x, y: y + own.y }))).join(" "))
        .sort();
    assert.deepEqual(anchorsIn(game), ["3.5,7 6,7 7,7.5"]);
    game.stroke(line(5, 8, 5, 6));
    await until("two held pieces", () => anchorsIn(game).length === 2);
    const latecomer = (await enter(context, { room, role: "spectator" })).game;
    for (const view of [game, latecomer]) assert.deepEqual(anchorsIn(view), ["3.5,7", "6,7 7,7.5"]);
  });

  await suite.test("the scenery has its pictures and sounds, and pieces show the cut picture", async (context) => {
    const { game } = await enter(context, { room: await ownRoom() });
    const { scenery } = game;
    assert.ok(scenery);
    const [crate] = scenery.models;
    assert.deepEqual([scenery.limits.straight, crate?.cutSound, scenery.sounds[0]?.name], [true, "chop", "chop"]);
    assert.equal(await (await fetch(scenery.sounds[0]?.url ?? "")).text(), "RIFF....WAVE");
    assert.ok((await (await fetch(scenery.backdrop?.url ?? "")).text()).endsWith("sky"));
    assert.deepEqual(
      game.advance().fragments.map(({ sensor }) => sensor),
      [false, false, true, false],
    );

    // The wall is turned, so its length of two tiles runs up the world.
    const wall = scenery.walls.find(({ sprite }) => sprite?.repeats);
    assert.ok(wall);
    const { vertices, uvs } = meshOf(wall.rings, wall.sprite);
    for (let i = 0; i < vertices.length; i += 2) assert.equal(rounded(uvs?.[i] ?? NaN), (vertices[i + 1] ?? NaN) - 1);

    const looks = () =>
      game.advance().fragments.flatMap(({ model, sprite }) => (model === 0 ? [[sprite?.url, sprite?.crisp]] : []));
    assert.deepEqual(looks(), [[crate?.spriteUrl, true]]);
    game.stroke(line(-2, 4.5, 2, 4.5));
    await until("two pieces", () => looks().length === 2);
    assert.notEqual(crate?.cutSpriteUrl, crate?.spriteUrl);
    assert.deepEqual(looks(), Array(2).fill([crate?.cutSpriteUrl, true]));
  });

  await suite.test("a replay seeks to either side of a rope's cut, and outlives its arena's files", async (context) => {
    const { game } = await enter(context, { arena: "short" });
    await until("half a second of play", () => cordIn(game) && (game.timeLeft ?? Infinity) < 6500);
    game.stroke(line(-1, 6.5, 1, 6.5));
    await until("the result", () => game.round.storage === "stored");
    game.disconnect();
    await server.kill();
    for (const name of ["crane.toml", "short.toml"]) rmSync(file(name));
    rmSync(join(server.folder, "data/checkpoints"), { recursive: true });
    await server.start();

    const replay = await loadReplay(server, game.match);
    for (const position of [replay.duration, 0, 6000, 100]) {
      replay.seek(position);
      const { joints, jointsGone } = replay.advance();
      const kinds = position < 500 ? ["rope", "slider"] : ["slider"];
      assert.deepEqual([joints.map(({ kind }) => kind), jointsGone], [kinds, []]);
    }
    const { scenery } = replay;
    const sprite = replay.advance().fragments[0]?.sprite;
    for (const url of [sprite?.url, scenery?.models[0]?.cutSpriteUrl, scenery?.backdrop?.url, scenery?.sounds[0]?.url]) {
      assert.ok(url);
      assert.equal((await fetch(url.replace(/\?.*/, ""))).status, 404);
      assert.equal((await fetch(url)).status, 200);
    }
  });
  await server.remove();
});
