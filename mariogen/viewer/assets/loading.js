// Parts of the page that wait for the server. None shows an overtaken reply, and each recovers from a failure.

import { element, fill } from "./dom.js";

export const RETRY_DELAY = 2000; // ms
const PATIENCE = 120; // ms for which the old content stays, out of use, so that a quick reply doesn't flicker

export const message = (...content) => element("div.empty", {}, content);

export class Slot {
  player = null; // of the content, if it has a clip
  #turn = 0;

  constructor(node) {
    this.node = node;
  }

  /** Show this, and drop whatever was on its way. */
  set(...content) {
    this.#stop();
    this.node.inert = false;
    fill(this.node, content).scrollTop = 0;
  }

  /** Go out of use until the next `set` or `load`. */
  wait() {
    const turn = this.#stop();
    this.node.inert = true;
    setTimeout(() => turn === this.#turn && fill(this.node, message("Loading…")), PATIENCE);
    return turn;
  }

  /** Call `show` with what `fetch` gives, or `fail` with an offer to try again. Either may `set` the content. */
  async load(fetch, show, fail = (offer) => this.set(offer)) {
    const turn = this.wait(), [{ status, value, reason }] = await Promise.allSettled([fetch()]);
    if (turn !== this.#turn) return;
    if (status === "fulfilled") return show(value);
    const again = element("button", { onclick: () => this.load(fetch, show, fail) }, "Try again");
    fail(message(element("p.fault", { role: "alert" }, reason.message), again));
  }

  #stop() {
    this.player?.close();
    this.player = null;
    return ++this.#turn;
  }
}

/** A node that fills itself with what `draw` makes of the server's reply. */
export function loaded(node, fetch, draw) {
  const slot = new Slot(node);
  slot.load(fetch, (value) => slot.set(draw(value)));
  return node;
}

/** A picture that is asked for again until it comes. It may have to wait for its `turn`. */
export function picture(src, properties, turn = Promise.resolve()) {
  const node = element("img", properties), ask = () => (node.src = src);
  node.onerror = () => setTimeout(() => node.isConnected && ask(), RETRY_DELAY);
  turn.then(ask);
  return node;
}
