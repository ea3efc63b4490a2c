// The quiz: one person's sitting, from the first screen to the last. The address has the question's number.

import { keyed } from "./answers.js";
import { element, fill, setTitle, verdict } from "./dom.js";
import { Frame } from "./frame.js";
import { get, go, post, remember, state } from "./link.js";
import { asked, revealed } from "./question.js";
import { currentSitting, describeSample, joinSitting, Stopwatch } from "./sitting.js";
import { firstScreen, lastScreen, scoreCommand } from "./welcome.js";

export class Quiz {
  #sheet = null; // the sitting, with a row for each question
  #frame = null;
  #stopwatch = null;
  #numbers = element("ol.numbers");

  constructor(site, slot) {
    Object.assign(this, { site, slot, key: currentSitting() });
  }

  get player() {
    return this.#frame?.question.player;
  }

  get subsets() {
    return (this.#sheet ?? this.site).sample.subsets;
  }

  /** Only a screen with a question listens to the keys. */
  get move() {
    return this.#frame && ((by) => this.#sheet.rows[this.#number + by - 1] && this.#goTo(this.#number + by));
  }

  show() {
    this.#stopwatch?.stop();
    joinSitting(this.key); // another tab may be in another sitting
    const slot = this.#frame?.question ?? this.slot;
    const fail = (offer) => slot.set(fill(offer, [...offer.children], this.#leaveButton("Leave this sitting")));
    slot.load(() => this.#fetch(), (found) => this.#draw(found), fail);
  }

  close() {
    this.#stopwatch?.stop();
    this.#frame?.question.set();
    this.#frame = null;
  }

  get #number() {
    return Number(state("number"));
  }

  /** Without a number in the address: the first question that is still open, or else the last screen. */
  async #fetch() {
    const { key } = this, wanted = this.#number, sheet = key ? await get("api/quiz/sitting", { key }) : null;
    const number = sheet && !sheet.rebuilt && (sheet.rows[wanted - 1] ? wanted : nextOpen(sheet.rows, 0));
    return { sheet, number, ...(number && (await get("api/quiz/question", { key, number }))) };
  }

  #draw({ sheet, number, clip, reply }) {
    this.#sheet = sheet;
    remember({ number: number || "" });
    this.site.withhold(this.site.alone || Boolean(number && sheet.blind && nextOpen(sheet.rows, 0)));
    setTitle(number && `Question ${number} of ${sheet.rows.length}`, "Quiz", sheet?.name ?? this.site.name);
    if (number) return this.#drawQuestion(number, clip, reply);
    this.close();
    this.slot.set(sheet ? this.#lastScreen() : firstScreen(this.site, (key) => this.#join(key)));
  }

  #drawQuestion(number, clip, reply) {
    if (!this.#frame) this.#drawFrame();
    this.#drawProgress(number);
    const { fps } = this.site, label = `Question ${number} of ${this.#sheet.rows.length}`;
    const parts = { label, ...(reply ? this.#answered(number, reply) : this.#open(number)) };
    const place = { key: this.key, number };
    const view = clip.id ? revealed([clip], fps, parts) : asked({ ...clip, place }, fps, parts);
    this.#frame.showQuestion(view);
    const stopwatch = this.#stopwatch;
    if (!reply) Promise.resolve(view.player?.screens[0].started).then(() => stopwatch.start());
  }

  #drawFrame() {
    const { name, sample, rows, blind, command } = this.#sheet;
    const about = element("div.about", {},
      element("h2", {}, name),
      !this.site.alone && element("p.dim", {}, `${describeSample(sample, rows.length)}.`),
      element("p.dim", {}, blind ? "No answer is revealed." : "Each answer is revealed."),
    );
    const footer = element("footer", {},
      element("p", {}, "Each answer is saved at once. This browser comes back to where you stopped."),
      command && element("details", {}, element("summary", {}, "The command that scores them"), scoreCommand(command)),
      this.#leaveButton("Leave this sitting"),
    );
    this.#frame = new Frame((by) => this.move(by), about, [this.#numbers, footer]);
    this.slot.set(this.#frame.node);
  }

  #drawProgress(current) {
    const { rows, blind } = this.#sheet, count = (name) => rows.filter((row) => row[name]).length;
    const cell = ({ answered, right }, index) => {
      const status = !answered ? "open" : blind ? "answered" : right ? "right" : "wrong", number = index + 1;
      const aria = { ariaLabel: `Question ${number}, ${status}`, ariaCurrent: number === current };
      const onclick = () => this.#goTo(number);
      return element("li", {}, element(`button.${status}`, { ...aria, tabIndex: -1, onclick }, `${number}`));
    };
    fill(this.#frame.summary, `${count("answered")} of ${rows.length} answered`, !blind && `, ${count("right")} right`);
    fill(this.#numbers, rows.map(cell)).children[current - 1].scrollIntoView({ block: "nearest" });
  }

  /** Choosing saves nothing. The answer is given only when it is confirmed. */
  #open(number) {
    const stopwatch = (this.#stopwatch = new Stopwatch(this.key, number));
    const fault = element("p.fault", { role: "alert" });
    let choice = null, saving = false;
    const confirm = async () => {
      if (button.disabled) return;
      button.disabled = saving = true;
      try {
        await post("api/quiz/answer", { key: this.key, number, choice, seconds: stopwatch.read() });
      } catch ({ message }) {
        fill(fault, `This answer wasn't saved. ${message}`);
        button.disabled = saving = false;
        return;
      }
      stopwatch.forget();
      if (!button.isConnected || this.#number !== number) return; // the person has moved on meanwhile
      if (this.#sheet.blind) this.#goOn(number);
      else this.#goTo(number);
    };
    const onchange = (chosen) => {
      choice = chosen;
      button.disabled = saving || !choice;
      document.activeElement.blur(); // so that Enter confirms
    };
    const button = mainButton("Confirm", confirm);
    const skip = nextOpen(this.#sheet.rows, number) && plainButton("Skip", () => this.#goOn(number));
    button.disabled = true;
    return { onchange, confirm, actions: element("div.actions", {}, button, skip, fault) };
  }

  #answered(number, { choice, right }) {
    const said = this.#sheet.blind ? "You have answered this." : [verdict(right), right ? "Right" : "Not this time"];
    const next = mainButton(nextOpen(this.#sheet.rows, number) ? "Next" : "Finish", () => this.#goOn(number));
    return { given: choice, actions: element("div.actions", {}, next, element("p.outcome", {}, said)) };
  }

  #lastScreen() {
    const review = !this.#sheet.blind && !this.#sheet.rebuilt && plainButton("Look back", () => this.#goTo(1));
    return lastScreen(this.#sheet, [this.#leaveButton("Begin another sitting"), review]);
  }

  #leaveButton(text) {
    const warning = "You won't be able to come back to this sitting by yourself. Leave it?";
    const isLost = () => this.site.alone && this.#frame && nextOpen(this.#sheet.rows, 0);
    return plainButton(text, () => (!isLost() || confirm(warning)) && this.#join(""));
  }

  #join(key) {
    joinSitting(key);
    remember({ number: "", frame: "" });
    this.site.reopen();
  }

  #goOn(number) {
    this.#goTo(nextOpen(this.#sheet.rows, number) || "");
  }

  #goTo(number) {
    this.#frame?.hideList();
    go({ number, frame: "" });
  }
}

/** The number of the next other question without an answer. After the last come those that were skipped. */
function nextOpen(rows, number) {
  const open = rows.flatMap((row, index) => (row.answered || index + 1 === number ? [] : [index + 1]));
  return open.find((other) => other > number) ?? open[0];
}

/** The second click of a double click would fall on the next screen's button. */
const once = (action) => ({ detail }) => detail > 1 || action();
const plainButton = (text, action) => element("button", { onclick: once(action) }, text);
const mainButton = (text, action) => keyed(element("button.play", { onclick: once(action) }, text), "Enter");
