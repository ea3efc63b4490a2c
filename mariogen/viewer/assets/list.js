// The questions that pass the filters: the chosen one's page first, and then pages as the list is scrolled.

import { byId, element, fill } from "./dom.js";
import { latestOnly, state } from "./link.js";

const NEAR_END = 400; // pixels
const PAGE = 50; // rows, as on the server

export class List {
  rows = [];
  #node = byId("list");
  #latest = latestOnly();
  #growing = null;

  constructor(onchoose) {
    this.onchoose = onchoose;
    this.#node.onscroll = ({ target: { scrollTop, scrollHeight, clientHeight } }) => {
      if (scrollTop < NEAR_END) this.#grow(-1);
      if (scrollHeight - scrollTop - clientHeight < NEAR_END) this.#grow(1);
    };
  }

  async load(mode) {
    this.offset = this.total = 0;
    const page = await this.#latest(mode.list({ around: state("id") }));
    Object.assign(this, { mode, rows: page.rows, offset: page.offset, total: page.total });
    this.#growing = null;
    fill(this.#node, this.#items(page.rows));
    fill(byId("summary"), mode.summary(page));
    fill(byId("note"), mode.note?.(page)).hidden = !mode.note;
  }

  clear() {
    this.#latest(null);
    Object.assign(this, { rows: [], offset: 0, total: 0 });
    for (const node of [this.#node, byId("summary"), byId("note")]) fill(node);
  }

  markChosen() {
    this.#node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = this.#node.children[this.#chosen];
    item?.setAttribute("aria-current", "true");
    item?.scrollIntoView({ block: "nearest" });
  }

  async move(by) {
    if (!this.rows[this.#chosen + by]) await this.#grow(by);
    const row = this.rows[this.#chosen + by];
    if (row) this.onchoose(row.id);
  }

  get #chosen() {
    const id = state("id");
    return this.rows.findIndex((row) => row.id === id);
  }

  #grow(direction) {
    const offset = this.offset + (direction < 0 ? -PAGE : this.rows.length);
    if (offset < 0 || offset >= this.total) return null;
    return (this.#growing ??= this.#latest(this.mode.list({ offset }))
      .then(({ rows }) => (direction < 0 ? this.#prepend(rows) : this.#append(rows)))
      .finally(() => (this.#growing = null)));
  }

  #append(rows) {
    this.rows.push(...rows);
    this.#node.append(...this.#items(rows));
  }

  #prepend(rows) {
    const below = this.#node.scrollHeight - this.#node.scrollTop;
    this.rows.unshift(...rows);
    this.offset -= rows.length;
    this.#node.prepend(...this.#items(rows));
    this.#node.scrollTop = this.#node.scrollHeight - below;
  }

  #items(rows) {
    return rows.map((row) => {
      const content = [element("span.text", {}, row.question), element("span.under", {}, this.mode.row(row))];
      return element("li", {}, element("button", { tabIndex: -1, onclick: () => this.onchoose(row.id) }, content));
    });
  }
}
