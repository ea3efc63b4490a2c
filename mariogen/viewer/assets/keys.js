// The keyboard. A key has one meaning in the whole page, and A to K are kept for answering.

import { byId, dialog, element } from "./dom.js";

const KEYS = {
  " ": (view) => view.player?.toggle(),
  arrowleft: (view, { shiftKey }) => view.player?.step(shiftKey ? -view.player.fps : -1),
  arrowright: (view, { shiftKey }) => view.player?.step(shiftKey ? view.player.fps : 1),
  arrowup: (view) => view.move(-1),
  arrowdown: (view) => view.move(1),
  n: (view) => view.player?.seekNextEvidence(),
  x: (view) => view.player?.toggleBoxes(),
  "/": () => document.querySelector("input[type=search]")?.focus(),
};
const DIALOGS = { l: "legend", "?": "keys" };
const HELP = [
  [["Space"], "Play or pause"],
  [["←", "→"], "Step a frame, or a second with Shift"],
  [["↑", "↓"], "Previous or next question"],
  [["A to K"], "Choose an option or a keyframe in the quiz"],
  [["Enter"], "Confirm, and go on"],
  [["L"], "Legend and rules"],
  [["?"], "These keys"],
];
const HELP_WITH_ANSWERS = [
  [["N"], "Go to the next piece of evidence"],
  [["X"], "Show or hide boxes"],
  [["/"], "Search"],
];

export function showKeys(withAnswers) {
  const row = ([keys, meaning]) => [
    element("dt", {}, keys.map((key) => element("kbd", {}, key))),
    element("dd", {}, meaning),
  ];
  dialog("keys", "Keys", element("dl", {}, HELP.map(row), withAnswers && HELP_WITH_ANSWERS.map(row)));
}

export function listenToKeys(currentView) {
  let pointing = false;
  addEventListener("keydown", (event) => {
    pointing = false;
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event, currentView());
    if (!action) return;
    event.preventDefault();
    action();
  });
  // A menu that was used with the mouse gives the keyboard back to the player.
  addEventListener("pointerdown", () => (pointing = true));
  addEventListener("change", ({ target }) => pointing && target.matches("select") && target.blur());
}

function actionOf(event, view) {
  const { key, target, repeat } = event, name = key?.toLowerCase();
  if (target.matches("[type=search]")) return ["Enter", "Escape", "ArrowDown"].includes(key) && (() => target.blur());
  if (target.matches("input, select")) return null;
  if (Object.hasOwn(DIALOGS, name)) return () => repeat || toggleDialog(DIALOGS[name]);
  if (!view?.move || document.querySelector("dialog[open]")) return null;
  // Enter presses the button that has the focus, as everywhere. A key that is held down answers nothing.
  if (name === "enter" && !repeat && target.matches("button, a, summary")) return null;
  const button = document.querySelector(`[data-key="${CSS.escape(name)}"]:not([inert] *)`);
  if (button) return () => repeat || button.click();
  return Object.hasOwn(KEYS, name) && (() => KEYS[name](view, event));
}

const toggleDialog = (name) => (byId(name) ? byId(name).close() : byId(`show-${name}`).click());
