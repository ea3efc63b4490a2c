// Browse's filters, and the choice of a model.

import { counted, dialog, element, fill, number, select, words } from "./dom.js";
import { get, go, state } from "./link.js";
import { loaded } from "./loading.js";

const COLUMNS = { split: "Any split", type: "Any type", action: "Any action", difficulty: "Any difficulty" };
const VERDICTS = [
  ["", "All questions"],
  ["answered", "Those that it answered"],
  ["right", "Those that it got right"],
  ["wrong", "Those that it got wrong"],
  ["unanswered", "Those that it didn't answer"],
];
const NO_QUESTION = { id: "", frame: "" };
const TYPING_DELAY = 200; // ms

export const FILTERS = ["subset", "search", "model", "verdict", ...Object.keys(COLUMNS)];

export class Filters {
  #search = element("input", { type: "search", name: "search", ariaLabel: "Search", maxLength: 2000 });
  #model = element("button.model", { type: "button", ariaHasPopup: "dialog", onclick: chooseModel });
  #tally = element("p.tally");
  #typing = null; // the timer of a search that isn't in the address yet
  #searched = null; // the last one that was typed, while the box has the focus

  constructor(values) {
    const menu = (name, choices) =>
      Object.assign(select(name, choices, "", (value) => this.#filter({ [name]: value })), { name });
    const label = (column, value) => (column === "difficulty" ? `difficulty ${value}` : words(value));
    const chip = (subset) =>
      element("button", { type: "button", value: subset, onclick: () => this.#filter({ subset }) }, subset || "All");
    this.chips = ["", ...values.subset].map(chip);
    this.verdict = menu("verdict", VERDICTS);
    this.menus = Object.entries(COLUMNS).map(([column, any]) =>
      menu(column, [["", any], ...values[column].map((value) => [value, label(column, value)])]),
    );
    this.#search.placeholder = 'Search words, "a phrase" or an id';
    this.#search.oninput = () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#searchTyped(), TYPING_DELAY);
    };
    this.#search.onblur = () => (this.#searched = null);
    this.node = element("form", { id: "filters", onsubmit: (event) => event.preventDefault() },
      this.#search, element("div.chips", {}, this.chips), this.menus, this.#model, this.verdict, this.#tally,
    );
  }

  show() {
    this.close();
    this.#search.value = state("search");
    for (const chip of this.chips) chip.ariaPressed = chip.value === state("subset");
    for (const menu of [...this.menus, this.verdict]) menu.value = state(menu.name);
    const model = state("model");
    fill(this.#model, model ? [element("small", {}, "Predictions of"), model] : "Show predictions…");
    this.verdict.hidden = !model;
  }

  showTally(tally) {
    const text = tally && `It answered ${number(tally.answered)} of ${counted(tally.of, "question")}${share(tally)}.`;
    fill(this.#tally, text, tally?.note && element("span.warning", {}, tally.note));
  }

  close() {
    clearTimeout(this.#typing);
  }

  #filter(changes, options) {
    go({ search: this.#search.value, ...NO_QUESTION, ...changes }, options);
  }

  /** A search takes one step of the history, however long it takes to type. */
  #searchTyped() {
    const push = this.#searched !== state("search");
    this.#searched = this.#search === document.activeElement ? this.#search.value : null;
    if (this.#search.value !== state("search")) this.#filter({}, { push });
  }
}

const share = ({ answered, right }) => (answered ? `, ${((100 * right) / answered).toFixed(1)}% of them right` : "");

/** A dialog has room for long names, and arrow keys can't change the model by accident. */
function chooseModel() {
  const choose = (model) => {
    node.close();
    document.activeElement.blur();
    go(state("verdict") && model ? { model, ...NO_QUESTION } : { model, verdict: "" });
  };
  const row = ({ model, fault, note, ...tally }) =>
    element("button", { disabled: Boolean(fault), ariaPressed: model === state("model"), onclick: () => choose(model) },
      model || "No predictions",
      tally.answered && element("small", {}, `${counted(tally.answered, "answer")}${share(tally)}`),
      (fault ?? note) && element(`small.${fault ? "fault" : "warning"}`, {}, fault ?? note),
    );
  const none = element("p.dim", {}, "This set has no predictions yet. They come from mariogen train and evaluate.");
  const draw = (models) => [!models.length && none, [{ model: "" }, ...models].map(row)];
  const node = dialog("models", "Predictions", loaded(element("div.choices"), () => get("api/models"), draw));
}
