// Prompts and further welcomes, on messages that are made by hand.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Builder } from "flatbuffers";
import type { Prompt } from "kerf-client";
import type { PromptChanges } from "kerf-client/messages";
import { Mirror } from "kerf-client/mirror";
import { readPlain } from "kerf-client/plain_reader";
import { PromptBoard } from "kerf-client/prompt_board";
import { Malformed } from "kerf-client/readers";
import { Session } from "kerf-client/session";
import { MAX_PROMPTS } from "kerf-client/units";
import * as wire from "kerf-client/wire";

import { recordedFrames } from "./streams.js";

const ME = 7;
const BUTTON = 2;
const MESSAGE = 3;

const text = (key: string, words: string, player = 0): Prompt => ({ kind: "text", key, player, text: words, at: null });

function changes(some: Partial<PromptChanges>): PromptChanges {
  return { kind: "prompts", tick: 0, cleared: [], set: [], teams: [], sounds: [], barred: null, ...some };
}

function listeningMirror(): Mirror {
  const mirror = new Mirror();
  mirror.apply(mirror.reset);
  return mirror;
}

/** It reads them from an odd address, as a record in the stream may have. */
function readPrompts(set: [kind: number, text: string][], barred?: number[]): PromptChanges {
  const builder = new Builder();
  const tables = set.map(([kind, words]) => {
    const string = builder.createString(words);
    wire.Prompt.startPrompt(builder);
    builder.addFieldInt8(0, kind, 0);
    wire.Prompt.addText(builder, string);
    return wire.Prompt.endPrompt(builder);
  });
  const setVector = wire.Prompts.createSetVector(builder, tables);
  const barredVector = barred ? wire.Prompts.createBarredVector(builder, barred) : 0;
  const body = wire.Prompts.createPrompts(builder, 0, 0, setVector, 0, 0, barredVector);
  builder.finish(wire.Message.createMessage(builder, wire.Body.Prompts, body));
  return readPlain(Uint8Array.of(0, ...builder.asUint8Array()).subarray(1)) as PromptChanges;
}

test("a changed prompt keeps its place, and one that is cleared and set again goes last", () => {
  let board = PromptBoard.EMPTY.after(changes({ set: [text("a", "1"), text("b", "2"), text("c", "3")] }), ME);
  board = board.after(changes({ cleared: [text("a", "")], set: [text("a", "4"), text("b", "5")] }), ME);
  assert.deepEqual(board.seen, [text("b", "5"), text("c", "3"), text("a", "4")]);
});

test("a player's own prompt hides everyone's of the same kind and key, until it is cleared", () => {
  const button: Prompt = { kind: "button", key: "a", player: 0, text: "Go" };
  const set = [text("a", "all"), button, text("a", "mine", ME), text("b", "theirs", ME + 1)];
  const board = PromptBoard.EMPTY.after(changes({ set }), ME);
  assert.deepEqual(board.seen, [button, text("a", "mine", ME)]);
  assert.deepEqual(board.after(changes({ cleared: [text("a", "", ME)] }), ME).seen, [text("a", "all"), button]);
});

test("an empty list of barred players differs from none", () => {
  const lists = [undefined, [], [3, 4]].map((barred) => readPrompts([], barred).barred);
  assert.deepEqual(lists, [null, [], [3, 4]]);
});

test("a prompt of an unknown kind is skipped, and a message that is not JSON has no value", () => {
  const { set } = readPrompts([
    [MESSAGE, '{"a":[1]}'],
    [MESSAGE + 1, "later"],
    [MESSAGE, "{"],
  ]);
  assert.deepEqual(
    set.map((prompt) => prompt.kind === "message" && prompt.value),
    [{ a: [1] }, undefined],
  );
});

test("a message may hold 64 prompts and a mirror 128, but no more", () => {
  const buttons = (count: number) => Array.from({ length: count }, (): [number, string] => [BUTTON, ""]);
  assert.equal(readPrompts(buttons(MAX_PROMPTS)).set.length, MAX_PROMPTS);
  assert.throws(() => readPrompts(buttons(MAX_PROMPTS + 1)), Malformed);

  const mirror = listeningMirror();
  for (let i = 0; i < 2 * MAX_PROMPTS; ++i) mirror.apply(changes({ set: [text(String(i), "")] }));
  assert.equal(mirror.desyncs, 0);
  mirror.apply(changes({ set: [text("one more", "")] }));
  assert.equal(mirror.desyncs, 1);
});

test("a sound falls due once, at its tick, and a client that draws nothing keeps only the newest", () => {
  const mirror = listeningMirror();
  mirror.apply(changes({ tick: 10, sounds: ["ding"] }));
  assert.deepEqual(
    [9, 10, 11].map((moment) => mirror.advance(moment).sounds.length),
    [0, 1, 0],
  );
  for (let tick = 12; tick <= 1000; ++tick) mirror.apply(changes({ tick, sounds: ["ding"] }));
  const { sounds } = mirror.advance(1000);
  assert.deepEqual([sounds.length, sounds.at(-1)?.tick], [256, 1000]);
});

test("a further welcome clears the old arena's fragments and prompts at once", () => {
  const session = new Session("packed");
  for (const frame of recordedFrames("frenzy_packed")) session.receive(frame, 0);
  const { mirror } = session;
  mirror.apply(changes({ set: [text("a", "1")], barred: [1] }));
  assert.ok(mirror.welcome && mirror.fragments.size > 0 && mirror.prompts.seen.length > 0);
  mirror.apply({ ...mirror.welcome });
  assert.deepEqual([mirror.fragments.size, mirror.prompts, mirror.state], [0, PromptBoard.EMPTY, "empty"]);
});
