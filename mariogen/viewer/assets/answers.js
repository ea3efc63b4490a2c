// Options and keyframes: to choose from in the quiz, or with the right answer marked.

import { element, fill, verdict } from "./dom.js";
import { address } from "./link.js";

const LETTERS = "ABCDEFGHIJ"; // digits would be mistaken for counts
const LURES = { other_side: "on the other side", in_clip: "in the clip" };

export function optionsToChoose({ options, option_values }, answer) {
  const button = (text, index) => {
    const onclick = () => answer(option_values[index]), letter = LETTERS[index];
    return keyed(element("button.option", { onclick }, element("kbd", {}, letter), text), letter);
  };
  return element("div.options", {}, options.map(button));
}

export function markedOptions({ options, option_types, answer_index }, reply) {
  const row = (text, index) => {
    const right = index === answer_index, chosen = text === reply?.text;
    const note = chosen ? "your answer" : LURES[option_types[index]];
    return element(`span.option.${right ? "right" : chosen ? "wrong" : ""}`, {},
      (right || chosen) && verdict(right),
      text,
      note && element("small", {}, note),
    );
  };
  return element("div.marked", {}, options.map(row));
}

export function keyframesToOrder(clip, answer) {
  const order = [], badges = Array.from({ length: clip.keyframe_count }, () => element("b"));
  const submit = element("button.play", { disabled: true, onclick: () => answer(order.join(" ")) }, "Answer");
  const pick = (index) => {
    if (order.includes(index)) order.splice(order.indexOf(index), 1);
    else order.push(index);
    badges.forEach((badge, index) => fill(badge, order.includes(index) && ordinal(order.indexOf(index))));
    submit.disabled = order.length < badges.length;
    submit.focus();
  };
  const cards = badges.map((badge, index) => keyed(keyframe(clip, index, badge, () => pick(index)), index));
  return element("div.answer", {}, element("p", {}, submit), element("div.keyframes.large", {}, cards));
}

export function orderedKeyframes(clip, player) {
  const frames = clip.keyframes.map((frame) => frame - clip.begin);
  const card = (index) => {
    const time = element("span", {}, `${(frames[index] / player.fps).toFixed(1)} s`);
    return keyframe(clip, index, time, () => player.seek(frames[index]), player.screens[0].started);
  };
  return element("div.keyframes", {}, clip.value.split(" ").map(Number).map(card));
}

/** The picture waits for its `turn`, so that it doesn't hold up the clip. */
function keyframe({ id }, index, note, onclick, turn = Promise.resolve()) {
  const picture = element("img");
  const source = { src: address("keyframe.png", { id, index }), alt: `Keyframe ${index}` };
  turn.then(() => Object.assign(picture, source));
  const caption = element("div", {}, element("kbd", {}, `${index}`), note);
  return element("button.keyframe", { onclick }, picture, caption);
}

/** Let a key press the button. */
function keyed(button, key) {
  button.dataset.key = key;
  return button;
}

const ordinal = (place) => `${place + 1}${["st", "nd", "rd"][place] ?? "th"}`;
