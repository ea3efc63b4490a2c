// Browse. The filters, the list and the question all follow the address, so they can't disagree.

import { counted, element, fill, setTitle } from "./dom.js";
import { FILTERS, Filters } from "./filters.js";
import { Frame } from "./frame.js";
import { get, go, remember, state, states } from "./link.js";
import { List } from "./list.js";
import { message } from "./loading.js";
import { revealed } from "./question.js";

export class Browse {
  subsets; // of the question on show
  #listed; // the filters of the list
  #asked; // the id of the question

  constructor(site, slot) {
    this.site = site;
    this.filters = new Filters(site.values);
    this.list = new List((id) => this.#choose(id));
    this.frame = new Frame((by) => this.move(by), this.filters.node, this.list.node);
    slot.set(this.frame.node);
  }

  get player() {
    return this.frame.question.player;
  }

  show() {
    const filters = JSON.stringify(states(FILTERS));
    this.filters.show();
    if (filters !== this.#listed || !this.list.markChosen()) this.#loadList();
    this.#listed = filters;
    this.#showQuestion();
  }

  move(by) {
    this.list.move(by);
  }

  close() {
    this.filters.close();
    this.list.close();
    this.frame.question.set();
  }

  #choose(id) {
    this.frame.hideList();
    if (id !== this.#asked) go({ id, frame: "" });
  }

  #loadList() {
    fill(this.frame.summary);
    this.filters.showTally(null);
    const onfault = () => state("id") || this.frame.question.set(message("The list of questions didn't load."));
    this.list.load(states(FILTERS), onfault, ({ total, rows, model }) => {
      fill(this.frame.summary, counted(total, "question"));
      this.filters.showTally(model);
      if (!state("id")) remember({ id: rows[0]?.id ?? "" });
      if (!state("id")) return this.frame.question.set(message("No question passes these filters."));
      const isListed = this.list.markChosen();
      if (!isListed) this.frame.summary.append(element("small", {}, "The question shown isn't among them."));
      this.#showQuestion();
    });
  }

  #showQuestion() {
    const id = state("id"), { question } = this.frame;
    if (id && id === this.#asked) return;
    this.#asked = id;
    setTitle("Browse", this.site.name);
    if (!id) return question.wait();
    question.load(() => get("api/question", { id }), (clips) => {
      this.subsets = [clips[0].subset];
      setTitle(clips[0].question, `${clips[0].subset} ${id}`);
      this.frame.showQuestion(revealed(clips, this.site.fps));
    });
  }
}
