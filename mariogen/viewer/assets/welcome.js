// The quiz's first and last screens.

import { counted, element, fill, select } from "./dom.js";
import { fetchGuides, legend, rules } from "./guide.js";
import { get, post } from "./link.js";
import { loaded, Slot } from "./loading.js";
import { describeSample } from "./sitting.js";

const SIZES = [10, 20, 50, 100, 200, 500];
const MODES = [
  ["blind", "Reveal nothing", "For a fair score. Browse is closed in this browser until the end."],
  ["revealing", "Reveal each answer", "For practice. One answer helps with later ones."],
];

/** `onjoin` gets the key of the sitting that is begun or taken up again. */
export function firstScreen(site, onjoin) {
  const guide = new Slot(element("div.guide"));
  const draw = (each) => [element("h2", {}, "Rules"), rules(each), element("h2", {}, "Legend"), legend(each)];
  const showGuide = (subsets) => guide.load(() => fetchGuides(subsets), (guides) => guide.set(guides.map(draw)));
  showGuide(site.sample.subsets);
  return element("section.document.welcome", {},
    element("div.intro", {},
      element("h1", {}, "A quiz about short videos of a game"),
      element("p", {}, "Read the rules and the legend, which models get too. Then give your name and begin."),
      element("p", {}, "You can replay each video, skip a question and come back to it, and stop at any time."),
      element("p", {}, "Your name, your answers and the time that each takes are saved. An answer can't be changed."),
    ),
    guide.node,
    element("div.beginning", {}, form(site, showGuide, onjoin), !site.alone && earlierSittings(onjoin)),
  );
}

function form(site, onsubsets, onjoin) {
  const name = element("input", { name: "name", required: true, maxLength: 80, autocomplete: "off" });
  const begin = element("button.play", {}, "Begin"), fault = element("p.fault", { role: "alert" });
  const node = element("form.card", {},
    field("Your name", name),
    site.alone ? element("p.dim", {}, `The quiz has ${counted(site.size, "question")}.`) : choices(site),
    fault,
    begin,
  );
  const subsets = () => new FormData(node).getAll("subset");
  node.onchange = ({ target }) => {
    begin.disabled = !site.alone && !subsets().length;
    if (target.name === "subset" && !begin.disabled) onsubsets(subsets());
  };
  node.onsubmit = (event) => {
    event.preventDefault();
    const { split, limit, mode } = Object.fromEntries(new FormData(node));
    const chosen = !site.alone && { sample: { subsets: subsets(), split, limit }, blind: mode === "blind" };
    begin.disabled = true;
    post("api/quiz/begin", { name: name.value, ...chosen }).then(({ key }) => onjoin(key), ({ message }) => {
      fill(fault, message);
      begin.disabled = false;
    });
  };
  return node;
}

function choices({ subsets, sample, values }) {
  const box = (type, name, value, checked) => element("input", { type, name, value, checked });
  const chip = (subset) =>
    element("label", {}, box("checkbox", "subset", subset, sample.subsets.includes(subset)), subset);
  const mode = ([value, text, reason], index) =>
    element("label.mode", {}, box("radio", "mode", value, !index), text, element("small", {}, reason));
  const menu = (label, name, choices, value) =>
    field(label, Object.assign(select(label, choices.map((each) => [each, each]), value), { name }));
  const sizes = [...new Set([...SIZES, sample.limit])].sort((a, b) => a - b);
  return [
    group("Subsets", element("div.chips", {}, subsets.map(chip))),
    element("div.halves", {},
      menu("Questions", "limit", sizes, sample.limit),
      menu("Split", "split", [...new Set([sample.split, ...values.split])], sample.split),
    ),
    group("Mode", MODES.map(mode)),
  ];
}

const field = (text, input) => element("label.field", {}, element("span.dim", {}, text), input);
const group = (text, ...content) => element("fieldset", {}, element("legend.dim", {}, text), content);

function earlierSittings(onjoin) {
  const row = ({ fault, key, name, began, sample, blind, rebuilt, answered, of }) => {
    if (fault) return element("p.fault", {}, fault);
    const progress = `${answered} of ${of} answered${rebuilt ? ", of an earlier build" : ""}`;
    const when = new Date(began).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
    return element("button", { onclick: () => onjoin(key), title: describeSample(sample, of) },
      name,
      element("small", {}, `${progress} · ${blind ? "blind" : "revealing"} · ${when}`),
    );
  };
  const draw = (rows) =>
    rows.length && element("section.card.choices", {}, element("h2", {}, "Sittings"), rows.map(row));
  return loaded(element("div"), () => get("api/sittings"), draw);
}

export function lastScreen({ name, rows, blind, rebuilt, command }, actions) {
  const answered = rows.filter((row) => row.answered).length, right = rows.filter((row) => row.right).length;
  const finished = answered === rows.length;
  const outcome = finished
    ? `Thank you, ${name}. You have answered every question.`
    : `The questions have been rebuilt since ${name} began, so this sitting can't go on.`;
  const saved = finished ? "The answers are saved." : `Its answers, ${answered} of ${rows.length}, are saved.`;
  return element("section.document.farewell", {},
    element("h1", {}, finished ? "The quiz is finished" : "This sitting is of an earlier build"),
    element("p", {}, outcome),
    !blind && !rebuilt && element("p.score", {}, `${right} of ${rows.length} right`),
    element("p", {}, saved, command ? " This command scores them:" : " You can close this page."),
    command && scoreCommand(command),
    element("div.actions", {}, actions),
  );
}

export const scoreCommand = (command) =>
  element("code.command", {}, command.split(/(?= --)/).map((part) => element("span", {}, part)));
