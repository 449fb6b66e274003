// A scripted arena's prompts, turns and levels, on a real server.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { connect, type Game, type GameOptions, type GestureResult, loadReplay, Lobby, type View } from "kerf-client";

import { RealServer, until } from "./real_server.js";

const arena = (words: string, shape: string) => `script = "talk.lua"
ranking = "none"
seconds = 600
lobby_seconds = 0
countdown_seconds = 0
results_seconds = 1
sounds = { bell = "bell.wav" }
${words}
shape = [{ name = "${shape}", box = [4, 1] }]
place = [{ shape = "${shape}", at = [0, 0.51] }]
`;

const SCRIPT = `
function on_start()
  game.text("news", "Hello")
  game.label("spot", "Here", { 1.5, 2 })
  game.countdown("fuse", 300, "Fuse")
  game.message("deck", { cards = { 1, 2 } })
  for _, key in ipairs { "secret", "bar", "free", "win" } do game.button(key, key) end
  game.name_team(2, "Blue", "#0000ff")
end

function may_stroke(_, stroke) return stroke.path[1].x < 5, "Too far right" end

function on_press(player, key)
  if key == "secret" then
    game.text("news", "Only yours", player)
    game.message("hand", "ace", player)
    game.sound("bell", player)
    game.text("told", "Someone knows")
  elseif key == "win" then
    game.text("news", "Well done")
    game.finish { outcome = "won", next = "second" }
  else
    game.allow_strokes(player, key == "free")
  end
end
`;

const across = (x: number) => [
  { x, y: 3 },
  { x, y: -1 },
];
const textOf = (view: View, key: string) => view.prompts.find((prompt) => prompt.key === key)?.text;

await test("scripts on a real server", async (suite) => {
  const server = new RealServer();
  const file = (name: string) => join(server.folder, "arenas", name);
  writeFileSync(file("first.toml"), arena('title = "The first"\ndescription = "Press things."', "plank"));
  writeFileSync(file("second.toml"), arena('title = "The second"\nlisted = false', "beam"));
  writeFileSync(file("talk.lua"), SCRIPT);
  writeFileSync(file("bell.wav"), "RIFF....WAVE");
  await server.start();
  const lobby = new Lobby(server);

  async function enter(context: TestContext, options: Partial<GameOptions>): Promise<Game> {
    const game = connect({ server: server.server, platform: server.platform, name: "Ada", ...options });
    context.after(() => game.disconnect());
    await until("a round in play", () => game.round.phase === "play" && textOf(game, "news"));
    if (game.role === "player") await until("a seat", () => game.scores.some(({ player }) => player === game.player));
    return game;
  }
  const ownRoom = async () => (await lobby.openPrivateRoom("first")).invite;

  await suite.test("the lobby has titles, and leaves out what is not listed", async () => {
    const { arenas, watch, faults } = await lobby.catalogue();
    const words = (name: string) =>
      arenas.filter((each) => each.name === name).flatMap(({ title, description }) => [title, description]);
    assert.deepEqual([words("first"), words("plank"), words("second")], [["The first", "Press things."], ["", ""], []]);
    assert.deepEqual([watch, faults], [false, []]);
  });

  for (const encoding of ["dense", "packed", "plain"] as const) {
    await suite.test(`each kind of prompt arrives, in the ${encoding} encoding`, async (context) => {
      const game = await enter(context, { room: await ownRoom(), encoding });
      const [news, spot, fuse, deck, button] = game.prompts;
      assert.deepEqual(news, { kind: "text", key: "news", player: 0, text: "Hello", at: null });
      assert.deepEqual(spot, { kind: "text", key: "spot", player: 0, text: "Here", at: { x: 1.5, y: 2 } });
      assert.deepEqual(deck?.kind === "message" && deck.value, { cards: [1, 2] });
      assert.deepEqual(button, { kind: "button", key: "secret", player: 0, text: "secret" });
      assert.ok(fuse?.kind === "countdown");
      const beforeEnd = (game.timeLeft ?? NaN) - (game.timeLeftOn(fuse) ?? NaN);
      assert.ok(Math.abs(beforeEnd - 300_000) < 500, `it ends ${beforeEnd} ms before the round`);
      assert.deepEqual(game.teams, [{ team: 2, name: "Blue", colour: 0x0000ff }]);
      assert.deepEqual([game.scenery?.title, game.scenery?.description], ["The first", "Press things."]);
    });
  }

  await suite.test("a private prompt reaches its player alone, and again after a rejoin", async (context) => {
    const room = await ownRoom();
    const game = await enter(context, { room });
    const others = [await enter(context, { room }), await enter(context, { room, role: "spectator" })];
    assert.deepEqual([game.press("news"), others[1]?.press("secret"), game.press("secret")], [false, false, true]);
    await until("the sound", () => game.advance().sounds.includes("bell"));
    assert.deepEqual([textOf(game, "news"), textOf(game, "hand")], ["Only yours", '"ace"']);

    // The list of prompts would hide another player's, so this looks at the bytes.
    let received = "";
    const platform = {
      ...server.platform,
      openSocket: ((url, events) =>
        server.platform.openSocket(url, {
          ...events,
          message(frame) {
            received += Buffer.from(frame).toString("latin1");
            events.message(frame);
          },
        })) satisfies GameOptions["platform"]["openSocket"],
    };
    const spy = await enter(context, { room, platform });
    const rival = await enter(context, { room });
    rival.press("secret");
    rival.press("bar");
    for (const other of [...others, spy]) {
      await until("what came after the secret", () => other.barred.length > 0);
      assert.deepEqual([textOf(other, "news"), textOf(other, "hand")], ["Hello", undefined]);
    }
    assert.ok(received.includes("Someone knows") && !received.includes("Only yours"));

    const { prompts, seat } = game;
    game.disconnect();
    const back = await enter(context, { seat });
    await until("the private prompts", () => textOf(back, "hand"));
    assert.deepEqual(new Set(back.prompts), new Set(prompts));
  });

  await suite.test("a barred player cannot cut, and a refusal has its reason", async (context) => {
    const results: GestureResult[] = [];
    const game = await enter(context, { room: await ownRoom(), onResult: (result) => results.push(result) });
    game.press("bar");
    await until("the bar", () => !game.canCut);
    assert.deepEqual([game.barred, game.stroke(across(0)), game.swipeTo({ x: 0, y: 3 })], [[game.player], 0, 0]);
    game.press("free");
    await until("the bar to lift", () => game.canCut);
    game.advance();
    game.stroke(across(6));
    game.stroke(across(0));
    await until("both results", () => results[1]);
    assert.deepEqual(
      results.map(({ outcome, reason }) => [outcome, reason]),
      [
        ["refused", "Too far right"],
        ["cut", undefined],
      ],
    );
  });

  await suite.test("a room moves to the next level on one connection, and a replay has public prompts", async (context) => {
    const game = await enter(context, { room: await ownRoom() });
    const { match, player, scenery } = game;
    game.stroke(across(0));
    await until("two pieces", () => game.advance().fragments.length === 2);
    game.press("secret");
    await until("some time to pass", () => (game.timeLeft ?? 0) < 599_000);
    game.press("win");
    await until("the outcome", () => game.round.outcome);
    assert.deepEqual([game.round.outcome, game.round.ranking.map(({ rank }) => rank)], ["won", [0]]);
    assert.equal(game.press("win"), false);

    await until("the next level", () => game.scenery !== scenery);
    assert.ok(game.advance().fragments.length < 2, "the old level's pieces still show");
    await until("play there", () => game.canCut && game.advance().fragments.length === 1 && textOf(game, "news"));
    assert.deepEqual(
      [game.scenery?.title, game.scenery?.models[0]?.name, textOf(game, "news"), game.player, game.round.outcome],
      ["The second", "beam", "Hello", player, ""],
    );
    game.stroke(across(0));
    await until("a cut there", () => game.advance().fragments.length === 2);
    assert.deepEqual([game.stats.rejoins, game.stats.desyncs], [0, 0]);

    const replay = await loadReplay(server, match);
    const fuse = replay.prompts.find((prompt) => prompt.kind === "countdown");
    const saysAt = (position: number) => {
      replay.seek(position);
      return [textOf(replay, "news"), textOf(replay, "hand"), replay.round.outcome];
    };
    assert.deepEqual(saysAt(replay.duration), ["Well done", undefined, "won"]);
    assert.deepEqual(saysAt(500), ["Hello", undefined, ""]);
    assert.ok(fuse && Math.abs((replay.timeLeftOn(fuse) ?? NaN) - 299_500) < 100);
    assert.deepEqual([replay.damaged, replay.teams.length], [false, 1]);
    assert.equal((await lobby.result(match)).outcome, "won");
  });

  await server.remove();
});
