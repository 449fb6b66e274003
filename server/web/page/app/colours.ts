// Colours arrive as 0xRRGGBB.
import type { View } from "kerf-client";

export const WHITE = 0xffffff;
export const BLACK = 0;
/** For a player whom the roster no longer has. */
export const NEUTRAL = 0xaaa4c8;

/** A player of a named team wears its colour, since one of their own could be taken for another team's. */
export function teamColour({ teams }: View, team: number | undefined): number | undefined {
  return teams.find((each) => each.team === team)?.colour;
}

export function css(colour: number, alpha = 1): string {
  return `rgb(${(colour >> 16) & 255} ${(colour >> 8) & 255} ${colour & 255} / ${alpha})`;
}

/** `share` of the way from one to the other. */
export function mix(from: number, to: number, share: number): number {
  const channel = (shift: number): number =>
    Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share) << shift;
  return channel(16) | channel(8) | channel(0);
}
