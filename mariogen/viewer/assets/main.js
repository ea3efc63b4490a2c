// Keeps the page in step with its address, and listens to the keyboard.

import { byId, element, fill, number } from "./dom.js";
import { get, latestOnly, remember, state } from "./link.js";
import { List } from "./list.js";
import { browsing, quiz } from "./modes.js";
import { showStatistics } from "./statistics.js";

const NO_QUESTION = { id: "", frame: "" };

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  console.error(event.reason);
  fill(byId("notice"), event.reason.message).hidden = false;
});

const overview = await get("api/overview");
const modes = { browsing: browsing(overview, filter), quiz: quiz(overview, filter, showAnswered) };
const mode = () => modes[state("view") === "quiz" ? "quiz" : "browsing"];
const list = new List(choose), latest = latestOnly();
let player = null, pointing = false;

async function showView() {
  const statistics = state("view") === "statistics";
  for (const tab of document.querySelectorAll("nav button")) tab.ariaPressed = tab.dataset.view === state("view");
  byId("questions").hidden = statistics;
  byId("statistics").hidden = !statistics;
  latest(null);
  display(message("Loading…"));
  list.clear();
  if (statistics) return showStatistics(byId("statistics"), overview.values.subset);
  showFilters();
  await showList();
}

function showFilters() {
  const focused = document.activeElement.name;
  fill(byId("filters"), mode().filters()).elements[focused]?.focus();
}

async function showList() {
  await list.load(mode()).catch((fault) => {
    list.clear();
    display(message(""));
    throw fault;
  });
  if (!state("id")) remember({ id: mode().start(list.rows)?.id ?? "" });
  await showQuestion();
}

async function showQuestion() {
  list.markChosen();
  const { fetch, show } = mode(), id = state("id");
  const view = id
    ? fetch(id).then((found) => () => show(found), (fault) => message(fault.message))
    : message("No question passes these filters.");
  display(await latest(view));
}

const message = (text) => () => ({ nodes: element("p.empty", {}, text) });

function display(view) {
  player?.close();
  const shown = view();
  player = shown.player;
  fill(byId("question"), shown.nodes).scrollTop = 0;
  byId("notice").hidden = true;
}

function showAnswered({ stay }) {
  if (!stay) go({});
  showList();
}

function go(changes, options = { push: true }) {
  player?.close();
  remember({ ...NO_QUESTION, ...changes }, options);
}

function filter(changes, { typing = false } = {}) {
  go(changes, { push: !typing });
  if (!typing) showFilters();
  byId("list").scrollTop = 0;
  showList();
}

function choose(id) {
  go({ id });
  byId("show-list").ariaPressed = false;
  showQuestion();
}

function toggleDialog(dialog) {
  if (dialog.open) dialog.close();
  else dialog.showModal();
}

const KEYS = {
  " ": () => player?.toggle(),
  arrowleft: ({ shiftKey }) => player?.step(shiftKey ? -overview.fps : -1),
  arrowright: ({ shiftKey }) => player?.step(shiftKey ? overview.fps : 1),
  arrowup: () => list.move(-1),
  arrowdown: () => list.move(1),
  e: () => player?.seekNextEvidence(),
  b: () => player?.toggleBoxes(),
  "/": () => byId("filters").elements.search?.focus(),
};
const DIALOGS = { l: "legend", "?": "keys" };

function actionOf({ key, target, repeat }) {
  if (target.matches("input")) return ["Enter", "Escape", "ArrowDown"].includes(key) && (() => target.blur());
  if (target.matches("select")) return null;
  const name = key.toLowerCase();
  if (name in DIALOGS) return () => toggleDialog(byId(DIALOGS[name]));
  if (byId("questions").hidden || document.querySelector("dialog[open]")) return null;
  const choice = document.querySelector(`[data-key="${CSS.escape(key.toUpperCase())}"]`);
  return choice ? () => repeat || choice.click() : KEYS[name];
}

addEventListener("keydown", (event) => {
  pointing = false;
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});
// A menu that was used with the mouse gives the keyboard back to the player.
addEventListener("pointerdown", () => (pointing = true));
addEventListener("change", ({ target }) => pointing && target.matches("select") && document.activeElement.blur());
addEventListener("popstate", showView);

for (const tab of document.querySelectorAll("nav button")) {
  tab.onclick = () => {
    go({ view: tab.dataset.view });
    showView();
  };
}
for (const name of Object.values(DIALOGS)) {
  byId(`show-${name}`).onclick = byId(name).onclick = () => toggleDialog(byId(name));
}
byId("previous").onclick = () => list.move(-1);
byId("next").onclick = () => list.move(1);
byId("show-list").onclick = ({ target }) => (target.ariaPressed = target.ariaPressed !== "true");
byId("filters").onsubmit = (event) => event.preventDefault();
fill(byId("folder"), `${overview.name} · ${number(+overview.hours.toFixed(1))} h of play`);
showView();
