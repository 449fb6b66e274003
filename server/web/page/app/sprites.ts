// Pictures by URL. Their names are hashes of their content, so one that has loaded is good for ever.
import type { Sprite } from "kerf-client";

const RETRY_AFTER = 5000;

const loaded = new Map<string, HTMLImageElement>();
const pending = new Map<string, Promise<HTMLImageElement | null>>();

/** Null if it fails to load. */
export function loadSprite(url: string): Promise<HTMLImageElement | null> {
  let loading = pending.get(url);
  if (!loading) {
    const image = new Image();
    image.src = url;
    loading = image.decode().then(
      () => {
        loaded.set(url, image);
        return image;
      },
      () => {
        setTimeout(() => pending.delete(url), RETRY_AFTER);
        return null;
      },
    );
    pending.set(url, loading);
  }
  return loading;
}

/** Undefined while it is loading. */
export function spriteAt(url: string): HTMLImageElement | undefined {
  const image = loaded.get(url);
  if (!image) void loadSprite(url);
  return image;
}

/** A paint that puts the picture on its extent, in metres. Null while it is loading. */
export function patternOf(context: CanvasRenderingContext2D, sprite: Sprite, repeats = false): CanvasPattern | null {
  const image = spriteAt(sprite.url);
  if (!image) return null;
  const { low, high } = sprite.extent;
  const pattern = context.createPattern(image, repeats ? "repeat" : "no-repeat");
  pattern?.setTransform({
    a: (high.x - low.x) / image.naturalWidth,
    d: (low.y - high.y) / image.naturalHeight,
    e: low.x,
    f: high.y,
  });
  return pattern;
}
