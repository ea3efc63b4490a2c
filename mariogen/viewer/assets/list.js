// The questions that pass the filters, fetched a page at a time as the list is scrolled.

import { byId, element, fill } from "./dom.js";
import { latestOnly, state } from "./link.js";

const NEAR_END = 400; // pixels

export class List {
  rows = [];
  #node = byId("list");
  #latest = latestOnly();
  #growing = null;

  constructor(onchoose) {
    this.onchoose = onchoose;
    this.#node.onscroll = ({ target }) => {
      if (target.scrollHeight - target.scrollTop - target.clientHeight < NEAR_END) this.#grow();
    };
  }

  async load(mode) {
    this.total = 0;
    const page = await this.#latest(mode.list(0));
    Object.assign(this, { mode, rows: page.rows, total: page.total });
    this.#growing = null;
    fill(this.#node, page.rows.map((row) => this.#item(row)));
    fill(byId("summary"), mode.summary(page));
    fill(byId("note"), mode.note?.(page)).hidden = !mode.note;
    this.markChosen();
  }

  markChosen() {
    this.#node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = this.#node.children[this.#chosen];
    item?.setAttribute("aria-current", "true");
    item?.scrollIntoView({ block: "nearest" });
  }

  async move(by) {
    if (this.#chosen + by >= this.rows.length) await this.#grow();
    const row = this.rows[this.#chosen + by];
    if (row) this.onchoose(row.id);
  }

  get #chosen() {
    const id = state("id");
    return this.rows.findIndex((row) => row.id === id);
  }

  #grow() {
    if (this.rows.length >= this.total) return null;
    return (this.#growing ??= this.#latest(this.mode.list(this.rows.length))
      .then(({ rows }) => {
        this.rows.push(...rows);
        this.#node.append(...rows.map((row) => this.#item(row)));
      })
      .finally(() => (this.#growing = null)));
  }

  #item(row) {
    const content = [element("span.text", {}, row.question), element("span.under", {}, this.mode.row(row))];
    return element("li", {}, element("button", { tabIndex: -1, onclick: () => this.onchoose(row.id) }, content));
  }
}
