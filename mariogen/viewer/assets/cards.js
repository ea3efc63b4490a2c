// What lies behind an answer: the program, the source, the predictions and the commentary.

import { counted, element, verdict } from "./dom.js";
import { get } from "./link.js";
import { loaded } from "./loading.js";

const LONG_REPLY = 80; // characters

export function cards(clip, player) {
  const node = element("div.cards", {}, program(clip), source(clip));
  player.screens[0].started.then(() => node.append(predictions(clip), commentary(clip, player)));
  return node;
}

/** A line whose time, if it has one, leads to its frame. */
export function timedLine({ time, frame, text }, player) {
  const button = time && element("button.time", { onclick: () => player.goTo(frame) }, `${time} s`);
  return element("li", {}, button, text);
}

const card = (title, ...content) => element("section.card", {}, element("h2", {}, title), content);
const lateCard = (title, path, id, draw) => card(title, loaded(element("div"), () => get(path, { id }), draw));
const files = (count) => `${counted(count, "file")} of predictions ${count === 1 ? "is" : "are"}`;
const note = (text) => element("p.dim", {}, text);
const facts = (rows, kind = "") =>
  element(`dl.${kind}`, {}, rows.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));

const program = (clip) => card("Program", element("code", {}, clip.program));

const source = (clip) =>
  card("Source", facts([
    ["id", element("code", {}, clip.id)],
    ["episode", `${clip.episode}, frames ${clip.begin} to ${clip.end}`],
    ["value", element("code", {}, clip.value)],
    ["needs", `${clip.min_fps.toFixed(1)} frames a second`],
  ]));

const predictions = ({ id }) =>
  lateCard("Predictions", "api/predictions", id, ({ rows, earlier, damaged }) => [
    rows.length ? facts(rows.map((row) => [row.model, reply(row)]), "replies") : note("No model answered this."),
    earlier && note(`${files(earlier)} of an earlier build, without this question.`),
    damaged && note(`${files(damaged)} unreadable. The list of models says why.`),
  ]);

function reply({ prediction, right, remark }) {
  const end = prediction.split("\n").at(-1).slice(-LONG_REPLY);
  const text = end === prediction ? end : element("details", {}, element("summary", {}, end), prediction);
  return [verdict(right), element("div", {}, text, remark && element("small", {}, ` (${remark})`))];
}

function commentary({ id }, player) {
  const line = ({ start, text }) =>
    timedLine({ time: start.toFixed(1), frame: Math.round(start * player.fps), text }, player);
  return lateCard("Commentary", "api/commentary", id, (remarks) =>
    remarks.length ? element("ul.explanation", {}, remarks.map(line)) : note("Nothing is said during this clip."),
  );
}
