// Follows a server that reloads arenas as their files are saved, and shows what keeps a file from loading.
import { type ArenaCatalogue, RequestError } from "kerf-client";

import { element, make, setShown } from "./dom.js";
import { lobby } from "./server.js";

const PERIOD = 500;

const banner = element("faults");
const list = element("fault-list");

export class ArenaWatch {
  private polling = false;

  constructor(
    private readonly signal: AbortSignal,
    private readonly onCatalogue: (catalogue: ArenaCatalogue) => void = () => undefined,
  ) {
    signal.addEventListener("abort", () => showFaults([]));
  }

  /** Asks once, and goes on asking only if the server watches its files. Rejects with a RequestError. */
  async refresh(): Promise<void> {
    if (this.polling) return;
    if (await this.ask()) void this.poll();
  }

  private async poll(): Promise<void> {
    if (this.polling) return;
    this.polling = true;
    while (this.polling) {
      await new Promise((resolve) => setTimeout(resolve, PERIOD));
      if (this.signal.aborted) return;
      // A designer's server is often stopped and started, so a failed request does not end the polling.
      if (!document.hidden) this.polling = (await this.ask().catch(ignoreFailedRequest)) ?? true;
    }
  }

  /** Whether the server watches its files. */
  private async ask(): Promise<boolean> {
    const catalogue = await lobby.catalogue();
    if (this.signal.aborted) return false;
    showFaults(catalogue.faults);
    this.onCatalogue(catalogue);
    return catalogue.watch;
  }
}

export function ignoreFailedRequest(error: unknown): undefined {
  if (!(error instanceof RequestError)) throw error;
}

function showFaults(faults: readonly string[]): void {
  setShown(banner, faults.length > 0);
  // Unchanged rows stay, so that their text can be selected and copied.
  if (list.textContent !== faults.join("")) list.replaceChildren(...faults.map((fault) => make("li", "", fault)));
}
