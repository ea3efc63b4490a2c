// What Browse and the quiz share: a list beside the question or, on a narrow screen, in its place.

import { element } from "./dom.js";
import { Slot } from "./loading.js";

export class Frame {
  summary = element("span", { id: "summary", role: "status" });
  question = new Slot(element("main"));
  #toggle = element("button.quiet", { id: "show-list", ariaPressed: false }, "List");

  constructor(move, above, below) {
    const arrow = (text, name, by) =>
      element("button.quiet", { title: `${name} (${text})`, ariaLabel: name, onclick: () => move(by) }, text);
    const arrows = [arrow("↑", "Previous question", -1), arrow("↓", "Next question", 1)];
    const bar = element("div.bar", {}, this.summary, this.#toggle, arrows);
    this.#toggle.onclick = () => {
      this.#toggle.ariaPressed = this.#toggle.ariaPressed !== "true";
      this.node.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    };
    this.node = element("div.frame", {}, element("aside", {}, above, bar, below), this.question.node);
  }

  showQuestion({ nodes, player }) {
    this.question.set(nodes);
    this.question.player = player;
  }

  hideList() {
    this.#toggle.ariaPressed = false;
  }
}
