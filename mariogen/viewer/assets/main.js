// Keeps the page in step with its address.
// A view has `show`, for a new address, and `close`. It may have `move`, a `player` and the `subsets` on show.

import { Browse } from "./browse.js";
import { byId, fill, number } from "./dom.js";
import { showLegend } from "./guide.js";
import { listenToKeys, showKeys } from "./keys.js";
import { get, go, state, wholeState } from "./link.js";
import { Slot } from "./loading.js";
import { Quiz } from "./quiz.js";
import { currentSitting } from "./sitting.js";
import { Statistics } from "./statistics.js";

const VIEWS = { "": Browse, quiz: Quiz, statistics: Statistics };
const slot = new Slot(byId("view")), tabs = document.querySelectorAll("nav button");
const site = { withheld: false, reopen: open, withhold };
let view = null, shown;

function follow() {
  if (site.withheld && state("view") !== "quiz") go({ view: "quiz" }, { push: false, from: {} });
  else if (shown === state("view")) view?.show();
  else open();
}

/** Ask the server afresh what there is, since the set may have been rebuilt. */
function open() {
  view?.close();
  view = null;
  shown = state("view");
  for (const tab of tabs) tab.ariaPressed = tab.dataset.view === shown;
  currentSitting(); // the server goes by the cookie that this sets
  slot.load(describeSite, (described) => {
    Object.assign(site, described);
    withhold(site.withheld);
    if (site.withheld && shown !== "quiz") return follow();
    view = new (Object.hasOwn(VIEWS, shown) ? VIEWS[shown] : Browse)(site, slot);
    view.show();
  });
}

async function describeSite() {
  const setup = await get("api/setup");
  return setup.withheld ? setup : { ...setup, ...(await get("api/overview")) };
}

/** While the server withholds answers, there is only the quiz. */
function withhold(withheld) {
  site.withheld = document.querySelector("nav").hidden = withheld;
  fill(byId("folder"), !withheld && site.name && `${site.name} · ${number(+site.hours.toFixed(1))} h of play`);
}

// Each view has its own address, to which its tab returns.
for (const tab of tabs) {
  tab.onclick = () => {
    sessionStorage.setItem(`view:${state("view")}`, JSON.stringify(wholeState()));
    const from = JSON.parse(sessionStorage.getItem(`view:${tab.dataset.view}`)) ?? {};
    go({ view: tab.dataset.view }, { from });
  };
}
byId("show-legend").onclick = () => showLegend(view?.subsets ?? site.subsets ?? []);
byId("show-keys").onclick = () => showKeys(!site.withheld);
listenToKeys(() => view);
addEventListener("addresschange", follow);
addEventListener("popstate", follow);
open();
