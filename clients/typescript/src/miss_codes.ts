// Prefix codes for how far a pose is from its prediction: first the miss's number of bits, and then those bits.
import { bitLength, type BitReader, Malformed, unzigzag } from "./readers.js";

// This size stands for all from it on.
const LONGEST = 12;

export function missSize(miss: number): number {
  return Math.min(bitLength(Math.abs(miss)), LONGEST);
}

export class MissCode {
  /** By a word's bits, after a leading one. */
  private readonly sizes = new Map<number, number>();

  /** A hex digit for each size: the length of its word. Words are given out as in DEFLATE. */
  constructor(lengths: string) {
    for (let length = 1, word = 0; length <= LONGEST; ++length, word <<= 1) {
      for (let size = 0; size <= LONGEST; ++size) {
        if (parseInt(lengths.charAt(size), 16) === length) this.sizes.set((1 << length) | word++, size);
      }
    }
  }

  read(bits: BitReader): number {
    for (let word = 1; word < 1 << LONGEST;) {
      word = (word << 1) | bits.bits(1);
      const size = this.sizes.get(word);
      if (size === undefined) continue;
      if (size === LONGEST) return unzigzag(bits.golomb(LONGEST));
      const rest = bits.bits(size);
      const magnitude = (rest | (1 << size)) >> 1;
      return rest & 1 ? -magnitude : magnitude;
    }
    throw new Malformed("a code has no such word");
  }
}

const codes = (lengths: readonly string[]) => lengths.map((each) => new MissCode(each));

export const FLYING_CODES = codes([
  "1255555666666",
  "2146555566788",
  "2134568999999",
  "3323334567899",
]);
export const KNOCKED_CODES = codes([
  "3223444568888",
  "4333333356788",
  "6554332245788",
  "7655432234588",
  "7655433233457",
  "8976543223449",
  "8976664322339",
  "9877766432229",
  "aa97695432229",
]);
export const RESTING_CODES = codes([
  "1235667777776",
  "2134588888888",
  "3222457888888",
  "5322246889999",
  "5433223679999",
  "6553322357899",
  "7665332235688",
  "6554433323577",
  "9876544322349",
]);
