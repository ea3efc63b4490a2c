// Options and keyframes: to choose from in the quiz, or with the right answer marked.
// A choice is a list of indices: that of one option, or those of all keyframes in order.

import { element, fill, verdict } from "./dom.js";
import { address } from "./link.js";
import { picture } from "./loading.js";
import { drawn } from "./screen.js";

const LETTERS = "ABCDEFGHIJK"; // digits would be mistaken for counts, and there is none for an 11th keyframe
const LURES = { other_side: "on the other side", in_clip: "in the clip" };

/** `onchange` gets each new choice, or null while it is incomplete. `confirm` gives it for good. */
export function optionsToChoose({ options }, given, onchange, confirm) {
  const pick = (chosen) => {
    buttons.forEach((button, index) => (button.ariaPressed = index === chosen));
    onchange([chosen]);
  };
  const buttons = options.map((text, index) => {
    const properties = { ariaPressed: index === given?.[0], disabled: Boolean(given), onclick: () => pick(index) };
    const button = keyed(element("button.option", properties, letter(index), text), LETTERS[index]);
    // Both clicks must be on this button: the first may have been the one that answered the last question.
    button.onmousedown = () => (button.ondblclick = button.ariaPressed === "true" ? confirm : null);
    return button;
  });
  return element("div.options", {}, buttons);
}

export function keyframesToOrder(clip, given, onchange) {
  const order = [...(given ?? [])], badges = Array.from({ length: clip.keyframe_count }, () => element("b"));
  const number = () => badges.forEach((badge, index) => fill(badge, order.includes(index) && place(order, index)));
  const pick = (index) => {
    if (order.includes(index)) order.splice(order.indexOf(index), 1);
    else order.push(index);
    number();
    onchange(order.length === badges.length ? order : null);
  };
  const card = (badge, index) => {
    const button = keyframe(clip, index, LETTERS[index], badge, () => pick(index));
    return keyed(Object.assign(button, { disabled: Boolean(given) }), LETTERS[index]);
  };
  number();
  return element("div.keyframes.large", {}, badges.map(card));
}

export function markedOptions({ options, option_types, answer_index }, given) {
  const row = (text, index) => {
    const right = index === answer_index, chosen = index === given?.[0];
    const note = chosen ? "your answer" : LURES[option_types[index]];
    return element(`div.option.${right ? "right" : chosen ? "wrong" : ""}`, {},
      letter(index),
      element("span", {}, text, note && element("small", {}, note)),
      (right || chosen) && verdict(right),
    );
  };
  return element("div.marked", {}, options.map(row));
}

export function orderedKeyframes(clip, given, player) {
  const frames = clip.keyframes.map((frame) => frame - clip.begin);
  const card = (index, truth) => {
    const note = given
      ? element("span", {}, verdict(given[truth] === index), `yours: ${place(given, index)}`)
      : element("span", {}, `${(frames[index] / player.fps).toFixed(1)} s`);
    return keyframe(clip, index, `${index}`, note, () => player.goTo(frames[index]), player.screens[0].started);
  };
  return element("div.keyframes", {}, clip.value.split(" ").map(Number).map(card));
}

/** The picture may wait for its `turn`, so that it doesn't hold up the clip. */
function keyframe(clip, index, label, note, onclick, turn) {
  const image = picture(address(...drawn(clip, "keyframe", { index })), { alt: `Keyframe ${label}` }, turn);
  return element("button.keyframe", { onclick }, image, element("div", {}, element("kbd", {}, label), note));
}

/** Let a key press the button. */
export function keyed(button, key) {
  button.dataset.key = key.toLowerCase();
  return button;
}

const letter = (index) => element("kbd", {}, LETTERS[index]);
const place = (order, index) => `${order.indexOf(index) + 1}${["st", "nd", "rd"][order.indexOf(index)] ?? "th"}`;
