/** An element's children, one for each key. A child stays while its key does, so it keeps the focus and a press. */
export class KeyedList<Child extends HTMLElement> {
  private readonly children = new Map<string, Child>();

  constructor(
    private readonly parent: HTMLElement,
    private readonly create: (key: string) => Child,
  ) {}

  /** Cheap enough for every frame, if `fill` is. */
  show<Item extends { readonly key: string }>(
    items: readonly Item[],
    fill: (child: Child, item: Item, index: number) => void,
  ): void {
    for (const [key, child] of this.children) {
      if (items.some((item) => item.key === key)) continue;
      child.remove();
      this.children.delete(key);
    }
    items.forEach((item, index) => {
      const child = this.children.get(item.key) ?? this.create(item.key);
      this.children.set(item.key, child);
      const present = this.parent.children.item(index);
      if (present !== child) this.parent.insertBefore(child, present);
      fill(child, item, index);
    });
  }
}
