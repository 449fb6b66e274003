// The TypeScript mirror on the recorded connections. The traces are the C++ mirror's: see recorded_test.cpp.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import type { Effect, Vec2 } from "kerf-client";
import { poseCheck } from "kerf-client/checks";
import { DenseDecoder } from "kerf-client/dense_decoder";
import type { FragmentInfo } from "kerf-client/messages";
import { readPacked } from "kerf-client/packed_reader";
import { readPacket } from "kerf-client/packet";
import { Session } from "kerf-client/session";
import { TICK_MS } from "kerf-client/units";

import { dataPath, lottery, recordedFrames } from "./streams.js";

const ENCODINGS = ["dense", "packed", "plain"];
const TOLERANCE = [0, 0, 0, 0, 1e-4, 0.01, 1e-4];

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const weigh = ({ x, y }: Vec2) => x + 2 * y;

function weighEffect(effect: Effect): number {
  switch (effect.kind) {
    case "slash":
      return sum(effect.points.map((point) => weigh(point) + effect.player));
    case "award":
      return weigh(effect.at) + effect.points;
    case "debris":
      return weigh(effect.at) + effect.area;
    case "blast":
      return weigh(effect.at) + effect.radius;
    case "gone":
      return 0;
  }
}

function traceOf(frames: Uint8Array[], session: Session): number[][] {
  const { mirror, clock } = session;
  let [now, effects] = [0, 0];
  return frames.flatMap((frame, i) => {
    const { tick } = readPacket(frame);
    now = Math.max(now, tick * TICK_MS + ((i * 7) % 23));
    session.receive(frame, now);
    effects += sum(
      mirror.advance(clock.advance(now)).changes.flatMap((each) => each.effects.map(weighEffect)),
    );
    if (i % 5 !== 4) return [];
    const living = [...mirror.fragments.values()].filter(({ gone }) => !gone);
    const newest = poseCheck(living.map(({ info, track }) => ({ ...track.newest.pose, id: info.id })));
    const between = sum(
      living.map(({ track }) => track.at(tick - 691 / 256)).map((pose) => weigh(pose) + 3 * pose.angle),
    );
    return [[i, mirror.digest(), living.length, newest, between, mirror.moment, effects]];
  });
}

function sessionAfter(frames: Uint8Array[]): Session {
  const session = new Session("packed");
  for (const frame of frames) session.receive(frame, 0);
  return session;
}

const NAMES = ["frenzy", "pile"].flatMap((arena) => ENCODINGS.map((each) => `${arena}_${each}`));

for (const name of [...NAMES, "lossy_dense"]) {
  test(`${name}: the mirror follows the C++ mirror's trace`, () => {
    const session = new Session("packed");
    const trace = traceOf(recordedFrames(name), session);
    const expected = readFileSync(dataPath("recorded", `${name}.trace`), "utf8")
      .trim()
      .split("\n");
    assert.equal(trace.length, expected.length);
    expected.forEach((line, row) => {
      const near = line
        .split(" ")
        .every((text, i) => Math.abs(Number(text) - (trace[row]?.[i] ?? NaN)) <= (TOLERANCE[i] ?? 0));
      assert.ok(near, `${String(trace[row])} is not ${line}`);
    });
    assert.equal(session.mirror.desyncs, 0);
    assert.ok(session.mirror.digestsChecked > 0);
  });

  test(`${name}: the mirror notices a wrong byte in the poses`, () => {
    const frames = recordedFrames(name);
    const spoilt = frames.slice((frames.length * 3) / 4).some((frame) => {
      const { dense, packed, plain: [first] = [] } = readPacket(frame).poses ?? {};
      const block = dense?.length ? dense : packed;
      let at = -1;
      if (block && block.length >= 16) at = block.byteOffset + 4;
      else if (first)
        at = Buffer.from(frame).indexOf(new Uint8Array(Int32Array.of(first.id, first.x).buffer)) + 4;
      if (at >= 0) frame[at] = (frame[at] ?? 0) ^ 0x10;
      return at >= 0;
    });
    assert.ok(spoilt);
    assert.equal(sessionAfter(frames).mirror.desyncs, 1);
  });
}

test("a wrong vertex, which no check of poses covers, fails the next digest", () => {
  const frames = recordedFrames("pile_plain");
  const living = [...sessionAfter(frames).mirror.fragments.values()].filter(
    ({ born, gone }) => born === 0 && !gone,
  );
  const vertex = living[0]?.info.shape[0]?.[0];
  assert.ok(vertex);
  const bytes = new Uint8Array(Int32Array.of(vertex.x, vertex.y).buffer);
  for (const frame of frames) {
    const at = Buffer.from(frame).indexOf(bytes);
    if (at >= 0) frame[at] = (frame[at] ?? 0) ^ 1;
  }
  assert.equal(sessionAfter(frames).mirror.desyncs, 1);
});

test("no damage to a connection's frames makes the session throw", (context) => {
  const seed = Number(process.env.KERF_TEST_SEED ?? Date.now() % 1e6);
  context.diagnostic(`KERF_TEST_SEED=${seed}`);
  const draw = lottery(seed);
  let noticed = 0;
  for (const name of ENCODINGS.map((each) => `frenzy_${each}`)) {
    const sound = recordedFrames(name).slice(0, 80);
    for (let round = 0; round < 100; ++round) {
      const frames = sound.map((frame) => {
        const copy = frame.slice(0, draw(200) === 0 ? draw(frame.length) : frame.length);
        if (draw(15) === 0) copy[draw(copy.length)] = draw(256);
        return copy;
      });
      noticed += sessionAfter(frames).mirror.desyncs;
    }
  }
  assert.ok(noticed > 0);
});

test("the block on the dense page is read as the page says", () => {
  const decoder = new DenseDecoder({ x: 0, y: -364 });
  const pose = (x: number, y: number, angle: number, asleep = false) => ({ x, y, angle, asleep });
  const sleeper = { id: 4, ...pose(-600, 20, 4000, true) };
  for (const [tick, first] of [
    [100, pose(10, 1000, 0)],
    [106, pose(40, 934, 4087)],
    [108, pose(50, 900, 4084)],
  ] as const) {
    decoder.keep(tick, [{ id: 1, ...first }, { id: 3, ...pose(7, 7, 7) }, sleeper], []);
  }
  const info = { id: 5 } as FragmentInfo;
  decoder.noteBirth(112, { info, pose: pose(0, 0, 7), velocity: { x: 20, y: 0, spin: -3 } });
  const block = decoder.read(116, Buffer.from("b2ead5e8a300", "hex"));
  assert.ok(block);
  assert.deepEqual(decoder.keep(116, block.bodies, block.newborn), [
    { id: 1, ...pose(90, 712, 4071) },
    sleeper,
    { id: 5, ...pose(81, -14, 4091) },
  ]);
});

test("a slash that joins another must count that point", () => {
  const known = { models: [], living: () => undefined, lastTick: 9, tips: new Map([[1, { x: 0, y: 0 }]]) };
  // A tick later, one slash by player 1 that joins: of one point, and then of none.
  assert.equal(readPacked(Buffer.from("03a75701", "hex"), known).kind, "changes");
  assert.throws(() => readPacked(Buffer.from("03a71701", "hex"), known), /joins none/);
});
