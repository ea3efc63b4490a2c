// The questions that pass the filters: the chosen one's page first, and then pages as the list is scrolled.

import { element, subsetTag, verdict } from "./dom.js";
import { get, state } from "./link.js";
import { message, Slot } from "./loading.js";

const NEAR_END = 400; // pixels
const PAGE = 50; // rows, as on the server

export class List {
  node = element("div", { id: "list" });
  #slot = new Slot(this.node);
  #loaded = null; // the rows so far, their place among all, and the filters that they pass

  constructor(onchoose) {
    this.onchoose = onchoose;
    this.node.onscroll = ({ target: { scrollTop, scrollHeight, clientHeight } }) => {
      if (scrollTop < NEAR_END) this.#grow(-1);
      if (scrollHeight - scrollTop - clientHeight < NEAR_END) this.#grow(1);
    };
  }

  load(filters, onfault, onload) {
    this.#loaded = null;
    const show = (page) => {
      this.#loaded = { ...page, filters, items: element("ol", {}, this.#items(page.rows)), fault: message() };
      this.#slot.set(this.#loaded.items);
      onload(page);
    };
    this.#slot.load(() => get("api/questions", { ...filters, around: state("id") }), show, (offer) => {
      this.#slot.set(offer);
      onfault();
    });
  }

  close() {
    this.#loaded = null;
    this.#slot.set();
  }

  /** Returns whether the address's question is among the rows. */
  markChosen() {
    this.node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = this.#loaded?.items.children[this.#chosen];
    item?.setAttribute("aria-current", "true");
    item?.scrollIntoView({ block: "nearest" });
    return Boolean(item);
  }

  async move(by) {
    const loaded = this.#loaded;
    if (loaded && !loaded.rows[this.#chosen + by]) await this.#grow(by);
    const row = loaded === this.#loaded && loaded?.rows[this.#chosen + by];
    if (row) this.onchoose(row.id);
  }

  get #chosen() {
    const id = state("id");
    return this.#loaded.rows.findIndex((row) => row.id === id);
  }

  /** A failure is told at that end of the list, and the next scroll or move tries again. */
  #grow(direction) {
    const loaded = this.#loaded, offset = loaded && loaded.offset + (direction < 0 ? -PAGE : loaded.rows.length);
    if (!loaded || offset < 0 || offset >= loaded.total) return null;
    const add = ({ rows }) => {
      loaded.fault.remove();
      if (loaded !== this.#loaded) return;
      if (direction < 0) this.#prepend(rows);
      else this.#append(rows);
    };
    const tell = (fault) => {
      loaded.fault.replaceChildren(element("p.fault", {}, fault.message));
      loaded.items[direction < 0 ? "before" : "after"](loaded.fault);
    };
    return (loaded.growing ??= get("api/questions", { ...loaded.filters, offset })
      .then(add, tell)
      .finally(() => (loaded.growing = null)));
  }

  #append(rows) {
    this.#loaded.rows.push(...rows);
    this.#loaded.items.append(...this.#items(rows));
  }

  #prepend(rows) {
    const below = this.node.scrollHeight - this.node.scrollTop;
    this.#loaded.rows.unshift(...rows);
    this.#loaded.offset -= rows.length;
    this.#loaded.items.prepend(...this.#items(rows));
    this.node.scrollTop = this.node.scrollHeight - below;
  }

  #items(rows) {
    const item = (row) =>
      element("button", { tabIndex: -1, onclick: () => this.onchoose(row.id) },
        element("span.text", {}, row.question),
        element("span.under", {}, subsetTag(row.subset), element("span.said", {}, row.answer), predicted(row)),
      );
    return rows.map((row) => element("li", {}, item(row)));
  }
}

/** A long reply ends with its answer. */
function predicted(row) {
  if (!("prediction" in row)) return null;
  if (row.prediction === null) return element("small.predicted", {}, "not answered");
  return element("span.said.predicted", {}, verdict(row.right), row.prediction.split("\n").at(-1));
}
