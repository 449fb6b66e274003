import { Builder } from "flatbuffers";

import type { ClientMessage, Stroke } from "./messages.js";
import * as wire from "./wire.js";

const PROTOCOL_VERSION = 1;
const KNOWS_REFUSALS = 1; // Other clients are told "missed".
const TAKES_FURTHER_WELCOMES = 2; // Other clients must rejoin when the room moves to another arena.
const SENDS_COMMANDS = 4; // Other clients are never made the host.
const FEATURES = KNOWS_REFUSALS | TAKES_FURTHER_WELCOMES | SENDS_COMMANDS;
const ENCODINGS = { plain: wire.Encoding.Plain, packed: wire.Encoding.Packed, dense: wire.Encoding.Dense };

function writeStroke(builder: Builder, { id, viewTime, points, swipe, lifts }: Stroke): number {
  wire.Stroke.startPointsVector(builder, points.length);
  for (const { x, y } of [...points].reverse()) wire.Point.createPoint(builder, x, y);
  const vector = builder.endVector();
  const tick = Math.floor(viewTime.moment);
  return wire.Stroke.createStroke(
    builder,
    id,
    viewTime.epoch,
    tick,
    (viewTime.moment - tick) * 256,
    vector,
    swipe,
    lifts,
  );
}

function writeBody(builder: Builder, message: ClientMessage): [wire.Body, number] {
  switch (message.kind) {
    case "stroke":
      return [wire.Body.Stroke, writeStroke(builder, message)];
    case "choice": {
      const encoding = ENCODINGS[message.encoding];
      return [wire.Body.Choice, wire.Choice.createChoice(builder, PROTOCOL_VERSION, encoding, FEATURES)];
    }
    case "modeInput": {
      const data = wire.ModeInput.createDataVector(builder, message.data);
      return [wire.Body.ModeInput, wire.ModeInput.createModeInput(builder, data)];
    }
    case "press":
      return [wire.Body.Press, wire.Press.createPress(builder, builder.createString(message.key))];
    case "command": {
      const name = builder.createString(message.name);
      const kind = wire.CommandKind[message.command];
      return [wire.Body.Command, wire.Command.createCommand(builder, kind, name, message.player)];
    }
    case "showParts":
      return [wire.Body.ShowParts, wire.ShowParts.createShowParts(builder, message.on)];
    case "resync":
      return [wire.Body.Resync, wire.Resync.createResync(builder)];
    case "leave":
      return [wire.Body.Leave, wire.Leave.createLeave(builder)];
  }
}

/** One whole record of the stream. */
export function writeRecord(message: ClientMessage): number[] {
  const builder = new Builder(128);
  builder.finish(wire.Message.createMessage(builder, ...writeBody(builder, message)));
  const body = builder.asUint8Array();
  const prefix: number[] = [];
  let rest = body.length * 2;
  for (; rest >= 0x80; rest >>>= 7) prefix.push((rest & 0x7f) | 0x80);
  return [...prefix, rest, ...Array.from(body)];
}
