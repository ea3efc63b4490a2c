// Browsing and the quiz. Each mode has its filters, its list of questions, and its way to show one.

import { element, number, select, verdict, words } from "./dom.js";
import { get, post, state, states } from "./link.js";
import { asked, revealed } from "./question.js";

const COLUMNS = { split: "Any split", type: "Any type", action: "Any action", difficulty: "Any difficulty" };
const VERDICTS = [["", "Right or wrong"], ["right", "Right"], ["wrong", "Wrong"]];
const QUIZ_SIZES = [10, 20, 50, 100, 200, 500], QUIZ_SIZE = 50;
const FEEDBACK = [["", "Reveal each answer"], ["off", "Reveal nothing (for a fair score)"]];
const TYPING_DELAY = 150; // ms

const FILTERS = ["subset", "search", "model", "verdict", ...Object.keys(COLUMNS)];

export const browsing = ({ values, models, fps }, filter) => ({
  filters: () => [
    searchBox(filter),
    subsetChips(values.subset, filter),
    Object.entries(COLUMNS).map(([column, any]) => {
      const label = (value) => (column === "difficulty" ? `difficulty ${value}` : words(value));
      return menu(column, [["", any], ...values[column].map((value) => [value, label(value)])], filter);
    }),
    models.length && [
      menu("model", [["", "No predictions"], ...models.map((model) => [model, model])], filter),
      Object.assign(menu("verdict", VERDICTS, filter), { disabled: !state("model") }),
    ],
  ],
  list: (place) => get("api/questions", { ...states(FILTERS), ...place }),
  summary: ({ total }) => `${number(total)} question${total === 1 ? "" : "s"}`,
  row: (row) => [
    element(`span.tag.subset.${row.subset}`, {}, row.subset),
    element("span.said", {}, row.answer),
    "prediction" in row && element("span.said.predicted", {}, verdict(row.right), words(row.prediction)),
  ],
  start: (rows) => rows[0],
  fetch: (id) => get("api/question", { id }),
  show: (clips) => revealed(clips, fps),
});

export const quiz = ({ values, fps }, filter, onanswer) => {
  const reveals = () => state("feedback") !== "off";
  const settings = () => ({
    subset: state("subset"),
    split: state("split") || (values.split.includes("test") ? "test" : values.split[0]),
    size: state("size") || QUIZ_SIZE,
  });
  return {
    filters: () => [
      subsetChips(values.subset, filter),
      menu("split", values.split.map((split) => [split, `${split} split`]), filter, settings().split),
      menu("size", QUIZ_SIZES.map((size) => [size, `${size} questions`]), filter, settings().size),
      menu("feedback", FEEDBACK, filter),
    ],
    list: () => get("api/quiz", settings()),
    summary: ({ rows }) => {
      const answered = rows.filter((row) => row.reply), right = answered.filter((row) => row.reply.right);
      return `${answered.length} of ${rows.length} answered${reveals() ? `, ${right.length} right` : ""}`;
    },
    note: ({ command }) => [
      "Each answer is saved at once. To score them:",
      element("code", {}, command.split(/(?= --)/).map((part) => element("span", {}, part))),
    ],
    row: ({ reply }) => reply && element("span.said", {}, reveals() && verdict(reply.right), reply.text),
    start: (rows) => rows.find((row) => !row.reply) ?? rows[0],
    fetch: (id) => get("api/quiz/question", { id, reveal: reveals() }),
    show: ({ clip, reply }) => {
      const answer = async (prediction) => {
        await post("api/quiz/answer", { id: clip.id, prediction });
        onanswer({ stay: reveals() });
      };
      return reply && reveals() ? revealed([clip], fps, reply) : asked(clip, fps, reply, answer);
    },
  };
};

function menu(name, choices, filter, value = state(name)) {
  return Object.assign(select(name, choices, value, (value) => filter({ [name]: value })), { name });
}

function subsetChips(subsets, filter) {
  const chip = (subset) => {
    const properties = { type: "button", name: `subset-${subset}`, ariaPressed: subset === state("subset") };
    return element("button", { ...properties, onclick: () => filter({ subset }) }, subset || "All");
  };
  return element("div.chips", {}, ["", ...subsets].map(chip));
}

function searchBox(filter) {
  let timer;
  const label = "Search questions, answers and ids";
  const box = element("input", { type: "search", name: "search", placeholder: label, ariaLabel: label });
  box.value = state("search");
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => filter({ search: box.value }, { typing: true }), TYPING_DELAY);
  };
  return box;
}
