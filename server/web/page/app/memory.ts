// What the page remembers between visits.

/** A browser may refuse storage. The value then lasts as long as the page does. */
class Remembered {
  private readonly key: string;
  private latest: string | undefined;

  constructor(
    private readonly storage: "localStorage" | "sessionStorage",
    name: string,
  ) {
    // Servers under other prefixes of one host share the browser's storage.
    this.key = `kerf:${location.pathname}:${name}`;
  }

  get value(): string {
    try {
      return this.latest ?? window[this.storage].getItem(this.key) ?? "";
    } catch {
      return "";
    }
  }

  set value(value: string) {
    this.latest = value;
    try {
      window[this.storage].setItem(this.key, value);
    } catch {
      // Storage was refused, so the value is kept only in `latest`.
    }
  }
}

export const rememberedName = new Remembered("localStorage", "name");
export const rememberedArena = new Remembered("localStorage", "arena");
export const rememberedStraight = new Remembered("localStorage", "straight");
export const rememberedMute = new Remembered("localStorage", "mute");

// Each tab has a seat of its own, which is good only for the link that it was taken by.
const seat = new Remembered("sessionStorage", "seat");

export function seatFor(link: string): string {
  return seat.value.startsWith(`${link} `) ? seat.value.slice(link.length + 1) : "";
}

export function keepSeat(link: string, secret: string): void {
  seat.value = `${link} ${secret}`;
}

export function forgetSeat(): void {
  seat.value = "";
}
