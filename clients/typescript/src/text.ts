// UTF-8 and base64 from the language alone: native game runtimes lack TextDecoder and atob.

/** Bytes that are not UTF-8 keep only their ASCII. */
export function textOf(bytes: Uint8Array): string {
  let escaped = "";
  for (const byte of bytes) escaped += (byte < 16 ? "%0" : "%") + byte.toString(16);
  try {
    return decodeURIComponent(escaped);
  } catch {
    return decodeURIComponent(escaped.replace(/%[89a-f]./g, "\uFFFD"));
  }
}

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** Padding and white space are skipped. */
export function fromBase64(text: string): Uint8Array {
  const bytes: number[] = [];
  let pending = 0;
  let held = 0;
  for (const character of text) {
    const digit = DIGITS.indexOf(character);
    if (digit < 0) continue;
    pending = (pending << 6) | digit;
    held += 6;
    if (held >= 8) bytes.push((pending >> (held -= 8)) & 0xff);
  }
  return Uint8Array.from(bytes);
}
